import { Random } from "../../src/core/random.js";
import { byTurns, cocoPhotos, type Photo } from "../coco.js";

/** Narrower copies lose the detail that people's own photos have. */
const MIN_WIDTH = 330;

/** Sharp photos, spread evenly over subjects. Within a subject, those with a paragraph come first. */
export function photosByTurns(data: string): Photo[] {
  const sharp = new Random(1).shuffled(cocoPhotos(data).filter((photo) => photo.width >= MIN_WIDTH));
  return byTurns(
    sharp.sort((a, b) => Number(!a.paragraph) - Number(!b.paragraph)),
    0,
  );
}
