import { CutlineError } from "../core/errors.js";
import type { ImageObjects } from "../datasets/instances.js";
import { COCO_CATEGORIES, objectsIn } from "./coco-objects.js";
import type { Pair } from "./join.js";
import { keyOf, matchImages } from "./match.js";
import type { Measured } from "./metric.js";
import { shareOf } from "./share.js";

export interface Chair {
  /** The share of captions that invent an object. */
  chairS: Measured;
  /** The share of named objects that are invented. */
  chairI: Measured;
  invented: (string[] | undefined)[];
  /** How many captions are of images that the instances do not cover. */
  uncovered: number;
}

/** CHAIR (Rohrbach et al. 2018). An object is there if it has a box, or if a reference names it. */
export function chair(pairs: readonly Pair[], instances: readonly ImageObjects[]): Chair {
  if (!instances.some(({ objects }) => objects.some((name) => COCO_CATEGORIES.has(name)))) {
    throw new CutlineError("invalid_data", "CHAIR knows COCO's 80 categories, and the instances have none of them.");
  }
  const matches = matchImages(pairs, instances);
  const uncovered = matches.filter((match) => match === undefined).length;
  if (uncovered === pairs.length) {
    const keys = `the captions have ${keyOf(pairs[0])}, and the instances have ${keyOf(instances[0])}`;
    throw new CutlineError("invalid_data", `The instances cover none of the scored images: ${keys}.`);
  }
  const found = pairs.map(({ candidate, references }, at) => {
    const match = matches[at];
    // Saying nothing invents nothing, which must not pass for a truthful caption.
    if (match === undefined || candidate.text === "") return undefined;
    const truth = new Set([...instances[match].objects, ...references.flatMap(objectsIn)]);
    const named = objectsIn(candidate.text);
    return { named, invented: named.filter((object) => !truth.has(object)) };
  });
  return {
    chairS: shareOf(found.map((one) => one && [Number(one.invented.length > 0), 1])),
    chairI: shareOf(found.map((one) => one && [one.invented.length, one.named.length])),
    invented: found.map((one) => one && [...new Set(one.invented)]),
    uncovered,
  };
}
