import { levelRange, MAX_LEVEL } from "../../src/text/words.js";
import type { Catalog } from "./api.js";
import { type Controls, keyOf, modelOf } from "./controls.js";

/** The models were trained on single sentences up to this level. */
const SENTENCE_LEVELS = 7;

/** The most words that the slider and the ladder offer. */
export function mostWords(controls: Controls, catalog: Catalog): number {
  const { max } = levelRange(controls.paragraph ? MAX_LEVEL : SENTENCE_LEVELS);
  return Math.min(max, modelOf(controls, catalog).mostWords);
}

/** The least and most of `words`. Both are 0 for any length. */
export function wordRange({ words = "0" }: Controls): [min: number, max: number] {
  const [min, max = min] = words.split("-").map(Number);
  return [min, max];
}

/** Brings the length down to what is offered, as when a long paragraph becomes a sentence. */
export function fitted(controls: Controls, catalog: Catalog): Controls {
  const most = mostWords(controls, catalog);
  return wordRange(controls)[0] > most ? { ...controls, words: `${most}` } : controls;
}

/** Each level that fits, as a value of `words`, from the shortest. */
export function levelsOf(controls: Controls, catalog: Catalog): string[] {
  return Array.from({ length: MAX_LEVEL }, (_, at) => levelRange(at + 1))
    .filter(({ min }) => min <= mostWords(controls, catalog))
    .map(({ min, max }) => `${min}-${max}`);
}

/** A ladder holds while everything but the length stays the same. */
export function ladderKey(controls: Controls, catalog: Catalog): string {
  return keyOf({ ...controls, words: undefined }, catalog);
}
