import { type Item, type Measured, pooled } from "./metric.js";
import { gramsOf, lengthOf, MAX_ORDER, type Ngrams, ngramsOf } from "./ngrams.js";

// An image's counts: its length, the closest reference length, then matched and total n-grams for each order.
const WIDTH = 2 + 2 * MAX_ORDER;

// The kit's guards against dividing by zero. They decide the score of a caption too short to have an n-gram.
const TINY = 1e-15;
const SMALL = 1e-9;

/** BLEU-1 to BLEU-4 (Papineni et al. 2002). */
export function bleu(items: readonly Item[]): Measured[] {
  const ngrams = ngramsOf(items);
  const counts = new Float64Array(items.length * WIDTH);
  const inReference = new Int32Array(ngrams.ids[0].length);
  const allowed = new Int32Array(inReference.length);
  for (let image = 0; image < items.length; image++) {
    const candidate = ngrams.firsts[image];
    counts[image * WIDTH] = lengthOf(ngrams, candidate);
    counts[image * WIDTH + 1] = closestLength(ngrams, image);
    for (let n = 0; n < MAX_ORDER; n++) {
      const references: Int32Array[] = [];
      for (let caption = candidate + 1; caption < ngrams.firsts[image + 1]; caption++) {
        const reference = gramsOf(ngrams, caption, n);
        for (const gram of reference) allowed[gram] = Math.max(allowed[gram], ++inReference[gram]);
        for (const gram of reference) inReference[gram] = 0;
        references.push(reference);
      }
      const grams = gramsOf(ngrams, candidate, n);
      let matched = 0;
      for (const gram of grams) {
        if (allowed[gram] === 0) continue;
        allowed[gram]--;
        matched++;
      }
      for (const reference of references) for (const gram of reference) allowed[gram] = 0;
      counts[image * WIDTH + 2 + 2 * n] = matched;
      counts[image * WIDTH + 3 + 2 * n] = grams.length;
    }
  }
  return Array.from({ length: MAX_ORDER }, (_, n) => pooled(counts, WIDTH, (row) => bleuOf(row, n + 1)));
}

/** The shorter one, if two references are as close. */
function closestLength(ngrams: Ngrams, image: number): number {
  const target = lengthOf(ngrams, ngrams.firsts[image]);
  let closest = Number.POSITIVE_INFINITY;
  for (let caption = ngrams.firsts[image] + 1; caption < ngrams.firsts[image + 1]; caption++) {
    const length = lengthOf(ngrams, caption);
    if ((Math.abs(length - target) - Math.abs(closest - target) || length - closest) < 0) closest = length;
  }
  return closest;
}

function bleuOf(row: Float64Array, order: number): number {
  let product = 1;
  for (let n = 0; n < order; n++) product *= (row[2 + 2 * n] + TINY) / (row[3 + 2 * n] + SMALL);
  const brevity = Math.exp(Math.min(0, 1 - (row[1] + SMALL) / (row[0] + TINY)));
  return brevity * product ** (1 / order);
}
