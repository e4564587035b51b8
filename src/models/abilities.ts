import { basename, resolve } from "node:path";
import { CutlineError } from "../core/errors.js";
import type { Controls } from "../decode/controls.js";
import type { Lang } from "../decode/languages/index.js";
import { COMPACT, readCompactConfig } from "./compact/folder.js";
import { familyOf, modelFolder } from "./folder.js";

/** What a model can be asked. It is known before anything heavy is loaded. */
export interface Abilities {
  readonly name: string;
  /** The first is the one that it writes when none is asked for. */
  readonly languages: readonly Lang[];
  /** The controls that it cannot keep. */
  readonly refuses: readonly ("skeleton" | "predictSkeleton")[];
  /** Whether every caption comes from a skeleton, asked for or not. */
  readonly alwaysPlans: boolean;
}

/** The model that writes a language when the user names none. */
export function modelFor(lang: Lang = "en"): string {
  return lang === "en" ? "default" : "multilingual";
}

export async function abilitiesOf(model: string): Promise<Abilities> {
  const folder = modelFolder(model);
  if (!folder) return { name: model, languages: ["en"], refuses: ["predictSkeleton"], alwaysPlans: false };
  const name = basename(resolve(folder));
  if ((await familyOf(folder)) !== COMPACT) return { name, languages: ["en"], refuses: [], alwaysPlans: false };
  const { languages, conditioning, alwaysPlans } = (await readCompactConfig(folder)).writer;
  return { name, languages, refuses: conditioning === "none" ? ["skeleton", "predictSkeleton"] : [], alwaysPlans };
}

export function refuseUnsupported(
  { name, languages, refuses }: Abilities,
  controls: Pick<Controls, "lang" | "skeleton" | "predictSkeleton">,
): void {
  const { lang } = controls;
  if (lang && !languages.includes(lang)) {
    const message = `lang "${lang}" is not supported by the model ${name}, which writes ${languages.join(", ")}`;
    throw new CutlineError("unsupported_control", `${message}. Name no model, or use "${modelFor(lang)}"`);
  }
  const refused = refuses.find((control) => controls[control]);
  if (refused) throw new CutlineError("unsupported_control", `${refused} is not supported by the model ${name}`);
}
