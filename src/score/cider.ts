import { type Item, type Measured, meanOf } from "./metric.js";
import { gramsOf, lengthOf, MAX_ORDER, type Ngrams, ngramsOf } from "./ngrams.js";

/** The width of the length penalty, in words. */
const SIGMA = 6;

/** CIDEr-D (Vedantam et al. 2015). The weights come from these items' references, so a lone image scores 0. */
export function cider(items: readonly Item[]): Measured {
  const ngrams = ngramsOf(items);
  const scores = new Float64Array(items.length);
  const inCandidate = new Int32Array(ngrams.ids[0].length);
  const inReference = new Int32Array(inCandidate.length);
  for (let n = 0; n < MAX_ORDER; n++) {
    const weights = squaredWeights(ngrams, n);
    for (let image = 0; image < items.length; image++) {
      const candidate = ngrams.firsts[image];
      const grams = gramsOf(ngrams, candidate, n);
      const norm = countAndNorm(grams, inCandidate, weights);
      for (let caption = candidate + 1; caption < ngrams.firsts[image + 1]; caption++) {
        const reference = gramsOf(ngrams, caption, n);
        const norms = norm * countAndNorm(reference, inReference, weights);
        let product = 0;
        for (const gram of reference) {
          product += Math.min(inCandidate[gram], inReference[gram]) * inReference[gram] * weights[gram];
          inReference[gram] = 0;
        }
        if (product === 0) continue;
        const gap = lengthOf(ngrams, candidate) - lengthOf(ngrams, caption);
        scores[image] += (product / norms) * Math.exp(-(gap ** 2) / (2 * SIGMA ** 2));
      }
      for (const gram of grams) inCandidate[gram] = 0;
    }
  }
  return meanOf(scores.map((sum, image) => (10 * sum) / (MAX_ORDER * items[image].references.length)));
}

/** Adds a caption's n-grams to `counts`, and returns the length of its TF-IDF vector. */
function countAndNorm(grams: Int32Array, counts: Int32Array, weights: Float64Array): number {
  let sum = 0;
  // (k + 1)² − k² = 2k + 1
  for (const gram of grams) sum += (2 * counts[gram]++ + 1) * weights[gram];
  return Math.sqrt(sum);
}

/** The square of each n-gram's inverse document frequency, where a document is all the references of an image. */
function squaredWeights(ngrams: Ngrams, n: number): Float64Array {
  const images = ngrams.firsts.length - 1;
  const documents = new Float64Array(ngrams.ids[n].length);
  const lastSeen = new Int32Array(documents.length).fill(-1);
  for (let image = 0; image < images; image++) {
    for (let caption = ngrams.firsts[image] + 1; caption < ngrams.firsts[image + 1]; caption++) {
      for (const gram of gramsOf(ngrams, caption, n)) {
        if (lastSeen[gram] !== image) documents[gram]++;
        lastSeen[gram] = image;
      }
    }
  }
  const rarest = Math.log(images) ** 2;
  for (let gram = 0; gram < documents.length; gram++) {
    documents[gram] = documents[gram] > 1 ? Math.log(images / documents[gram]) ** 2 : rarest;
  }
  return documents;
}
