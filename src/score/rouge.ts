import { type Item, type Measured, meanOf, type Tokens } from "./metric.js";

/** How much more recall weighs than precision. */
const BETA = 1.2;

/** ROUGE-L (Lin 2004). As in the kit, the best precision and the best recall may come from different references. */
export function rougeL(items: readonly Item[]): Measured {
  return meanOf(Float64Array.from(items, rougeOf));
}

function rougeOf(item: Item): number {
  const candidate = orBlank(item.candidate);
  const places = new Map<string, number[]>();
  for (let at = candidate.length - 1; at >= 0; at--) {
    if (!places.get(candidate[at])?.push(at)) places.set(candidate[at], [at]);
  }
  let [precision, recall] = [0, 0];
  for (const reference of item.references.map(orBlank)) {
    const common = longestCommon(places, reference);
    precision = Math.max(precision, common / candidate.length);
    recall = Math.max(recall, common / reference.length);
  }
  return precision === 0 ? 0 : ((1 + BETA ** 2) * precision * recall) / (recall + BETA ** 2 * precision);
}

/** The kit reads an empty caption as one blank word, so two empty captions match in full. */
function orBlank(tokens: Tokens): Tokens {
  return tokens.length > 0 ? tokens : [""];
}

/** Hunt and Szymanski's method, which visits only pairs of equal words. Each word's `places` run backwards. */
function longestCommon(places: ReadonlyMap<string, readonly number[]>, reference: Tokens): number {
  // ends[k] is the earliest place in the candidate where a common subsequence of k + 1 words can end.
  const ends: number[] = [];
  for (const word of reference) {
    const found = places.get(word);
    if (!found) continue;
    let k = ends.length;
    for (const place of found) {
      while (k > 0 && ends[k - 1] >= place) k--;
      ends[k] = place;
    }
  }
  return ends.length;
}
