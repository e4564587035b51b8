import { repeatedFourGrams } from "../text/words.js";
import type { Measured, Tokens } from "./metric.js";
import { shareOf } from "./share.js";

/** The share of 4-grams that already stood earlier in the same text. */
export function repetition(texts: readonly Tokens[]): Measured {
  return shareOf(texts.map((tokens) => [repeatedFourGrams(tokens), Math.max(0, tokens.length - 3)]));
}
