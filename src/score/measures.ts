import { genderedWords } from "../text/gender.js";
import { ptbTokens } from "../text/ptb.js";
import { bleu } from "./bleu.js";
import type { Chair } from "./chair.js";
import { cider } from "./cider.js";
import { control } from "./control.js";
import type { Pair } from "./join.js";
import { type Item, type Measured, meanOf, pooled } from "./metric.js";
import type { Metric, ScoreName, Scores } from "./names.js";
import { relationShares } from "./relation-shares.js";
import { repetition } from "./repetition.js";
import { rougeL } from "./rouge.js";
import type { Settings } from "./settings.js";
import { type Skeletons, skeletonOverlap } from "./skeleton-overlap.js";

export type Measures = ReadonlyMap<ScoreName, Measured>;

type Found = Partial<Record<ScoreName, Measured>>;

interface Corpus {
  pairs: readonly Pair[];
  lang: string;
  items(): Item[];
  skeletons: Skeletons;
  chair?: Chair;
}

/** METEOR and SPICE are imported on demand, since they load WordNet and a tagger. */
const MEASURE: Record<Metric, (corpus: Corpus) => Found | Promise<Found>> = {
  bleu: ({ items }) => {
    const [bleu1, bleu2, bleu3, bleu4] = bleu(items());
    return { bleu1, bleu2, bleu3, bleu4 };
  },
  meteor: async ({ items, lang }) => ({ meteor: (await import("./meteor.js")).meteor(items(), lang) }),
  rouge: ({ items }) => ({ rougeL: rougeL(items()) }),
  cider: ({ items }) => ({ cider: cider(items()) }),
  spice: async ({ pairs }) => {
    const texts = pairs.map(({ candidate, references }) => ({ candidate: candidate.text, references }));
    return { spiceLite: (await import("./spice.js")).spiceLite(texts) };
  },
  chair: ({ chair }) => ({ chairS: chair?.chairS, chairI: chair?.chairI }),
  control: ({ pairs }) => control(pairs),
  skeleton: ({ pairs, skeletons }) => skeletonOverlap(pairs, skeletons),
  repetition: ({ items }) => ({ repetition: repetition(items().map(({ candidate }) => candidate)) }),
  gender: ({ pairs }) => {
    const counts = Float64Array.from(pairs, ({ candidate }) => genderedWords(candidate.text).length);
    return { genderedWords: pooled(counts, 1, (sums) => sums[0]) };
  },
  length: ({ pairs }) => ({ meanWords: meanOf(Float64Array.from(pairs, ({ words }) => words)) }),
  discourse: ({ pairs }) => relationShares(pairs),
};

/** Every chosen score that applies to at least one caption. */
export async function measure(
  pairs: readonly Pair[],
  { metrics, lang }: Settings,
  skeletons: Skeletons,
  chair?: Chair,
): Promise<Measures> {
  let tokenised: Item[] | undefined;
  const items = (): Item[] => {
    tokenised ??= pairs.map(({ candidate, references }) => ({
      candidate: ptbTokens(candidate.text, lang),
      references: references.map((text) => ptbTokens(text, lang)),
    }));
    return tokenised;
  };
  const measures = new Map<ScoreName, Measured>();
  for (const metric of metrics) {
    const found = await MEASURE[metric]({ pairs, lang, items, skeletons, chair });
    for (const [name, measured] of Object.entries(found)) {
      if (measured && !Number.isNaN(measured.corpus())) measures.set(name as ScoreName, measured);
    }
  }
  return measures;
}

/** One value of each measure, without those that are NaN. */
export function scoresOf(measures: Measures, pick: (measured: Measured, name: ScoreName) => number): Scores {
  const scores: Scores = {};
  for (const [name, measured] of measures) {
    const value = pick(measured, name);
    if (!Number.isNaN(value)) scores[name] = value;
  }
  return scores;
}
