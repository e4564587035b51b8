import type { Item } from "./metric.js";

export const MAX_ORDER = 4;

/** All the captions end to end, each image's candidate before its references, with their n-grams as integers. */
export interface Ngrams {
  /** Caption `c` covers the positions from `starts[c]` up to `starts[c + 1]`. */
  starts: readonly number[];
  /** Image `i` has the candidate `firsts[i]`, then references up to `firsts[i + 1]`. */
  firsts: readonly number[];
  /** `ids[n][p]` names the n + 1 words from position `p`. The last n positions of a caption name nothing. */
  ids: readonly Int32Array[];
}

/** The ids of each order are below the number of positions, so an array of that length can count them. */
export function ngramsOf(items: readonly Item[]): Ngrams {
  const vocabulary = new Map<string, number>();
  const words: number[] = [];
  const [starts, firsts] = [[0], [0]];
  const add = (token: string): void => {
    const id = vocabulary.get(token);
    if (id !== undefined) words.push(id);
    // The kit's BLEU and CIDEr split "1 1/2" at its no-break space, though its ROUGE does not.
    else if (token.includes("\u00a0")) token.split("\u00a0").forEach(add);
    else {
      words.push(vocabulary.size);
      vocabulary.set(token, vocabulary.size);
    }
  };
  for (const { candidate, references } of items) {
    for (const caption of [candidate, ...references]) {
      for (const token of caption) add(token);
      starts.push(words.length);
    }
    firsts.push(starts.length - 1);
  }
  const ids: Int32Array[] = [Int32Array.from(words)];
  while (ids.length < MAX_ORDER) ids.push(extended(ids[ids.length - 1], ids[0], ids.length));
  return { starts, firsts, ids };
}

/**
 * Names each pair of an n-gram and the word after it by the position where that pair first occurs. The hash table is
 * a typed array because a `Map` is several times slower, and holds no more than 2^24 keys.
 */
function extended(grams: Int32Array, words: Int32Array, n: number): Int32Array {
  const bits = 33 - Math.clz32(words.length);
  const table = new Int32Array(2 ** bits).fill(-1);
  const ids = new Int32Array(words.length);
  for (let at = 0; at + n < words.length; at++) {
    const gram = grams[at];
    const word = words[at + n];
    let slot = Math.imul(Math.imul(gram, 0x85ebca6b) ^ word, 0x9e3779b1) >>> (32 - bits);
    while (table[slot] >= 0 && (grams[table[slot]] !== gram || words[table[slot] + n] !== word)) {
      slot = (slot + 1) & (table.length - 1);
    }
    if (table[slot] < 0) table[slot] = at;
    ids[at] = table[slot];
  }
  return ids;
}

/** The ids of a caption's n-grams of `n + 1` words, with repeats. */
export function gramsOf({ starts, ids }: Ngrams, caption: number, n: number): Int32Array {
  return ids[n].subarray(starts[caption], Math.max(starts[caption], starts[caption + 1] - n));
}

export function lengthOf({ starts }: Ngrams, caption: number): number {
  return starts[caption + 1] - starts[caption];
}
