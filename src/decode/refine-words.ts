import { tally } from "../text/learn-vocabulary.js";
import { fold, levelOf, levelRange, MAX_LEVEL } from "../text/words.js";
import { ENGLISH } from "./english.js";

// What stands in a slot: a whole word or a mark, since pieces chosen side by side in one pass seldom join into a word.
// Saved models were trained on exactly this layout, so any change needs a new version of the model folder.

/** It stands for the last full stop too, and pads the slots after it. */
export const END = 0;
export const MASK = 1;
/** A word that the vocabulary lacks. It is learned, and never written. */
export const UNKNOWN = 2;
/** What lies before the first slot and after the last. */
export const EDGE = 3;
export const FULL_STOP = 4;
/** From `FULL_STOP` on. The first three end a sentence. */
const MARKS = [".", "!", "?", ",", ";"];
export const FIRST_WORD = FULL_STOP + MARKS.length;

export const MOST_WORDS = levelRange(MAX_LEVEL).max;

/** A piece between spaces: its word, and the mark after it. */
const CHUNK = /[^\s\p{L}\p{N}]*([\p{L}\p{N}](?:\S*[\p{L}\p{N}])?\p{M}*)?\S*?([.!?,;]?)["'”’)]*(?:\s+|$)/gu;

export function isWord(token: number): boolean {
  return token === UNKNOWN || token >= FIRST_WORD;
}

export function isStop(token: number): boolean {
  return token >= FULL_STOP && token < FULL_STOP + 3;
}

/** The paper's H: the level's upper bound, and a margin for marks and the end. */
export function slotsOf(level: number): number {
  return levelRange(level).max + 2 * level;
}

/** Words and marks, without quotes, brackets, the last full stop, or the capitals that only begin a sentence. */
function partsOf(text: string): string[] {
  const parts: string[] = [];
  for (const [, word, mark] of text.matchAll(CHUNK)) {
    if (!word) continue;
    const opens = /^[.!?]$/.test(parts.at(-1) ?? ".") && !/.\p{Lu}/u.test(word);
    parts.push(opens ? word.toLowerCase() : word);
    if (mark && !(mark === "." && ENGLISH.abbreviates(fold(word)))) parts.push(mark);
  }
  return parts.at(-1) === "." ? parts.slice(0, -1) : parts;
}

/** Adds the commonest words to `known`, each in its commonest spelling, until there are `size` tokens. */
export function learnWords(texts: readonly string[], size: number, known: readonly string[] = []): string[] {
  const found = new Map<string, { spelling: string; count: number }>();
  for (const [spelling, count] of [...tally(texts.flatMap(partsOf))].sort((a, b) => b[1] - a[1])) {
    const word = found.get(fold(spelling)) ?? { spelling, count: 0 };
    found.set(fold(spelling), { ...word, count: word.count + count });
  }
  for (const taken of [...MARKS, ...known]) found.delete(fold(taken));
  const commonest = [...found.values()].sort((a, b) => b.count - a.count).map(({ spelling }) => spelling);
  return [...known, ...commonest].slice(0, size - FIRST_WORD);
}

/** A text in the slots of its level. */
export interface Layout {
  readonly level: number;
  /** One for each slot, with at least one end. */
  readonly tokens: readonly number[];
}

export class Words {
  /** How many tokens there are. */
  readonly size: number;
  readonly #spellings: readonly string[];
  readonly #tokens: ReadonlyMap<string, number>;

  constructor(vocabulary: readonly string[]) {
    this.#spellings = [...Array<string>(FULL_STOP).fill(""), ...MARKS, ...vocabulary];
    this.#tokens = new Map(this.#spellings.map((spelling, token) => [fold(spelling), token]));
    this.size = this.#spellings.length;
  }

  /** Words past the last level are cut. A text with more marks than its margin loses commas first, then stops. */
  layOut(text: string): Layout {
    const tokens = partsOf(text).map((part) => this.#tokens.get(fold(part)) ?? UNKNOWN);
    let words = tokens.filter(isWord).length;
    while (words > MOST_WORDS) words -= Number(isWord(tokens.pop() as number));
    const level = levelOf(words);
    while (tokens.length >= slotsOf(level)) {
      const comma = tokens.findLastIndex((token) => !isWord(token) && !isStop(token));
      tokens.splice(comma < 0 ? tokens.findLastIndex(isStop) : comma, 1);
    }
    return { level, tokens: Array.from({ length: slotsOf(level) }, (_, slot) => tokens[slot] ?? END) };
  }

  /** What `token` adds to a text whose last token is `previous`. */
  piece(token: number, previous?: number): string {
    if (token === END) return previous !== undefined && isWord(previous) ? "." : "";
    const spelling = this.#spellings[token];
    if (!isWord(token)) return spelling;
    const opens = (previous === undefined || isStop(previous)) && !/\p{Lu}/u.test(spelling);
    return ` ${opens ? spelling.replace(/^./u, (letter) => letter.toUpperCase()) : spelling}`;
  }

  text(tokens: readonly number[]): string {
    return tokens
      .map((token, slot) => this.piece(token, tokens[slot - 1]))
      .join("")
      .trimStart();
  }
}
