import { countWords } from "../text/words.js";
import { featuresOf } from "./discourse-features.js";
import { marginsOf, readWeights, type Weights } from "./discourse-weights.js";

/** How a caption bears on its image (Alikhani et al. 2020): what is in it; when, where or how it was taken; its background. */
export const RELATIONS = ["visible", "meta", "story"] as const;
export type Relation = (typeof RELATIONS)[number];

let shipped: Weights | undefined;

/** The relations that an English caption seems to have, from its text alone: several, one or none. */
export function relationsOf(text: string): Relation[] {
  if (countWords(text) === 0) return [];
  shipped ??= readWeights();
  const margins = marginsOf(featuresOf(text), shipped);
  return RELATIONS.filter((_, at) => margins[at] > 0);
}
