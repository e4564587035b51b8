import { skeletonOf } from "../text/skeleton.js";
import { fold } from "../text/words.js";
import type { Pair } from "./join.js";
import { type Measured, meanOf } from "./metric.js";

/** How many texts the tagger gets through in a few seconds. */
export const QUICK_TO_TAG = 1500;

/** Tags each distinct text once, since two systems and several requests share an image's references. */
export class Skeletons {
  readonly #known = new Map<string, string[]>();

  ofText(text: string): string[] {
    const lemmas = this.#known.get(text) ?? skeletonOf(text);
    this.#known.set(text, lemmas);
    return lemmas;
  }

  /** The plan that the caption came from, where it is known. */
  ofCandidate({ candidate }: Pair): string[] {
    return candidate.text === "" ? [] : (candidate.skeleton?.map(fold) ?? this.ofText(candidate.text));
  }
}

/** A candidate's set of lemmas against the set of all its references' lemmas, averaged over captions. */
export function skeletonOverlap(
  pairs: readonly Pair[],
  skeletons: Skeletons,
): Record<"skeletonPrecision" | "skeletonRecall" | "skeletonF", Measured> {
  const [precision, recall, f] = [0, 1, 2].map(() => new Float64Array(pairs.length));
  pairs.forEach((pair, at) => {
    const planned = new Set(skeletons.ofCandidate(pair));
    const truth = new Set(pair.references.flatMap((text) => skeletons.ofText(text)));
    const hits = [...planned].filter((lemma) => truth.has(lemma)).length;
    if (hits === 0) return;
    precision[at] = hits / planned.size;
    recall[at] = hits / truth.size;
    f[at] = (2 * hits) / (planned.size + truth.size);
  });
  return { skeletonPrecision: meanOf(precision), skeletonRecall: meanOf(recall), skeletonF: meanOf(f) };
}
