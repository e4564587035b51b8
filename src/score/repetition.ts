import type { Measured, Tokens } from "./metric.js";
import { shareOf } from "./share.js";

const ORDER = 4;

/** The share of 4-grams that already stood earlier in the same text. */
export function repetition(texts: readonly Tokens[]): Measured {
  return shareOf(
    texts.map((tokens) => {
      const grams = tokens.slice(ORDER - 1).map((_, at) => tokens.slice(at, at + ORDER).join(" "));
      return [grams.length - new Set(grams).size, grams.length];
    }),
  );
}
