import { createRequire } from "node:module";
import { IDENTITY } from "./discourse-weights.js";
import type { Metric } from "./names.js";
import type { Settings } from "./settings.js";
import type { ScoreCounts } from "./types.js";

const VARIANTS: Partial<Record<Metric, string>> = {
  bleu: "bleu:closest",
  rouge: "rouge:L-beta1.2",
  cider: "cider:D-corpus-idf",
  spice: "spice:lite",
  chair: "chair:instances+references",
  skeleton: "skeleton:union",
  discourse: `discourse:text-v${IDENTITY.version}`,
};

/** Everything but the captions themselves that a score depends on, in sacreBLEU's style. */
export async function signatureOf(settings: Settings, { images, references }: ScoreCounts): Promise<string> {
  const { version } = createRequire(import.meta.url)("../../package.json");
  const { lang, metrics, seed, resamples } = settings;
  const meteor = metrics.has("meteor") ? `meteor:${(await import("./meteor.js")).meteorSignature(lang)}` : undefined;
  const variants = [...metrics].flatMap((metric) => (metric === "meteor" ? meteor : VARIANTS[metric]) ?? []);
  const sample = [`images:${images}`, `refs:${references}`, `resamples:${resamples}`, `seed:${seed}`];
  return [`cutline:${version}`, "tok:ptb", `lang:${lang}`, ...variants, ...sample].join("|");
}
