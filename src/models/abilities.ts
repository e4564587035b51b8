import { type Controls, parseControls, rangeOf } from "../controls/controls.js";
import type { Request } from "../controls/request.js";
import { LIMITS, type Style } from "../controls/table.js";
import { CutlineError } from "../core/errors.js";
import { LANGS } from "../languages/index.js";

type Refusable =
  "skeleton" | "predictSkeleton" | "subject" | "mention" | "prefix" | "maxChars" | "maxTokens" | "endDecay";

/** What a model can be asked. It is known before anything heavy is loaded. */
export interface Abilities {
  readonly name: string;
  /** The first is the one that it writes when none is asked for. */
  readonly languages: readonly string[];
  /** The first is the one that it writes when none is asked for. */
  readonly styles: readonly Style[];
  /** Whether it was trained with these. Otherwise a subject acts as a mention, and a context is not read. */
  readonly reads: readonly ("subject" | "context")[];
  /** The controls that it cannot keep. */
  readonly refuses: readonly Refusable[];
  /** The longest caption that it can write. */
  readonly mostWords: number;
  /** Whether every caption comes from a skeleton, asked for or not. */
  readonly alwaysPlans: boolean;
  /** Whether it is asked in a prompt, and so takes `instructions` and any language tag. */
  readonly prompted?: boolean;
}

/** A family states how its models differ from this. */
export const USUAL_ABILITIES: Omit<Abilities, "name"> = {
  languages: ["en"],
  styles: ["brief"],
  reads: [],
  refuses: ["endDecay"],
  mostWords: LIMITS.words,
  alwaysPlans: false,
};

/** Controls, before or after they are parsed. */
export type Asked = Controls | Request;

export function refuseUnsupported(abilities: Abilities, controls: Asked): void {
  const { name, languages, styles, refuses, mostWords, prompted } = abilities;
  const { style, words, instructions } = controls;
  const lang = "tag" in controls ? controls.tag : controls.lang;
  if (instructions && !prompted) {
    throw new CutlineError(
      "unsupported_control",
      `instructions is not supported by the model ${name}, and needs an endpoint`,
    );
  }
  if (lang && !prompted && ![...LANGS, ...languages].includes(lang)) {
    const message = `Expected one of ${LANGS.join(", ")} for lang but received "${lang}". Any other needs an endpoint`;
    throw new CutlineError("invalid_controls", message);
  }
  if (lang && !prompted && !languages.includes(lang)) {
    const message = `lang "${lang}" is not supported by the model ${name}, which writes ${languages.join(", ")}`;
    throw new CutlineError("unsupported_control", `${message}. Name no model, and one that writes it is picked`);
  }
  if (style && !styles.includes(style)) {
    const message = `style "${style}" is not supported by the model ${name}, which writes ${styles.join(", ")}`;
    throw new CutlineError("unsupported_control", message);
  }
  const refused = refuses.find((control) => [controls[control]].flat().some(Boolean));
  if (refused) throw new CutlineError("unsupported_control", `${refused} is not supported by the model ${name}`);
  if (words && (typeof words === "object" ? words : rangeOf(words)).min > mostWords) {
    throw new CutlineError("unsupported_control", `words above ${mostWords} is not supported by the model ${name}`);
  }
}

/** Checks controls for this model. With no `lang` or `style`, it writes its usual one. */
export function requestFor(abilities: Abilities, controls: Controls): Request {
  const { lang = abilities.languages[0], style = abilities.styles[0] } = controls;
  const request = parseControls({ ...controls, lang, style });
  refuseUnsupported(abilities, request);
  return request;
}
