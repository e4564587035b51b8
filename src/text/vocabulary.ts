import type { Tokenizer } from "./tokenizer.js";

// A subword vocabulary is a list of pieces, the first to merge coming first. Tokens are numbered: the special ones,
// then the 256 bytes, which spell whatever no piece does, then the pieces. Saved models depend on that order.

export const SPECIAL_TOKENS = 16;
export const FIXED_TOKENS = SPECIAL_TOKENS + 256;

/** A word with the space before it, or any one other character. No piece spans two of these. */
const CHUNK = / ?[\p{L}\p{M}]+| ?[^ ]| /gu;
const MOST_REMEMBERED = 100_000;

export function chunksOf(text: string): string[] {
  return text.match(CHUNK) ?? [];
}

/** A chunk as its characters, merged for as long as two neighbours make a piece. */
export function merged(chunk: string, ranks: ReadonlyMap<string, number>): string[] {
  const parts = [...chunk];
  for (;;) {
    let [best, lowest] = [-1, Infinity];
    for (let i = 1; i < parts.length; i++) {
      const rank = ranks.get(parts[i - 1] + parts[i]) ?? Infinity;
      if (rank < lowest) [best, lowest] = [i - 1, rank];
    }
    if (best < 0) return parts;
    parts.splice(best, 2, parts[best] + parts[best + 1]);
  }
}

export function ranksOf(vocabulary: readonly string[]): Map<string, number> {
  return new Map(vocabulary.map((piece, rank) => [piece, rank]));
}

/** Its end token is 0. */
export function subwordTokenizer(vocabulary: readonly string[]): Tokenizer {
  const ranks = ranksOf(vocabulary);
  const remembered = new Map<string, number[]>();
  const tokensOf = (part: string): number[] => {
    const rank = ranks.get(part);
    return rank === undefined ? [...Buffer.from(part)].map((byte) => SPECIAL_TOKENS + byte) : [FIXED_TOKENS + rank];
  };
  const encodeChunk = (chunk: string): number[] => {
    const tokens = remembered.get(chunk) ?? merged(chunk, ranks).flatMap(tokensOf);
    if (remembered.size < MOST_REMEMBERED) remembered.set(chunk, tokens);
    return tokens;
  };
  return {
    pieces: [
      ...Array.from({ length: SPECIAL_TOKENS }, () => new Uint8Array(0)),
      ...Array.from({ length: 256 }, (_, byte) => Uint8Array.of(byte)),
      ...vocabulary.map((piece) => Buffer.from(piece)),
    ],
    end: 0,
    encode: (text: string): number[] => chunksOf(text).flatMap(encodeChunk),
  };
}
