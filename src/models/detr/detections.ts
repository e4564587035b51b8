import type { Box } from "../tower.js";
import { CATEGORIES } from "./categories.js";
import type { Predictions } from "./network.js";

export interface Detection {
  /** A category's name, as COCO instances spell it. */
  readonly name: string;
  readonly box: Box;
  /** The model's probability for that category, from 0 to 1. */
  readonly score: number;
}

/** Two boxes of one category that overlap this much are one object. Neighbours in a crowd overlap less. */
const DUPLICATE_OVERLAP = 0.9;

function areaOf([left, top, right, bottom]: Box): number {
  return Math.max(0, right - left) * Math.max(0, bottom - top);
}

/** Intersection over union. */
export function overlap(a: Box, b: Box): number {
  const shared = areaOf([Math.max(a[0], b[0]), Math.max(a[1], b[1]), Math.min(a[2], b[2]), Math.min(a[3], b[3])]);
  return shared > 0 ? shared / (areaOf(a) + areaOf(b) - shared) : 0;
}

function detectionOf({ logits, boxes }: Predictions, query: number): Detection {
  const classes = logits.shape[1];
  const row = logits.data.subarray(query * classes, (query + 1) * classes);
  // The last class is "no object": it is never the name, but it takes its share of the probability.
  const best = Math.max(...row.subarray(0, -1));
  const score = 1 / row.reduce((total, logit) => total + Math.exp(logit - best), 0);
  const [x, y, width, height] = boxes.data.subarray(query * 4, (query + 1) * 4);
  const share = (at: number): number => Math.min(1, Math.max(0, at));
  const box: Box = [share(x - width / 2), share(y - height / 2), share(x + width / 2), share(y + height / 2)];
  return { name: CATEGORIES[row.indexOf(best)], box, score };
}

/** The objects that score `threshold` or more, best first and each once. */
export function detectionsIn(predictions: Predictions, threshold: number): Detection[] {
  const confident = Array.from({ length: predictions.logits.shape[0] }, (_, query) => detectionOf(predictions, query))
    .filter(({ name, score }) => name !== "" && score >= threshold)
    .sort((a, b) => b.score - a.score);
  const kept: Detection[] = [];
  for (const found of confident) {
    const repeats = ({ name, box }: Detection): boolean =>
      name === found.name && overlap(box, found.box) >= DUPLICATE_OVERLAP;
    if (!kept.some(repeats)) kept.push(found);
  }
  return kept;
}
