import { chunksOf, FIXED_TOKENS, merged, ranksOf } from "./vocabulary.js";

/** A piece that comes less often than this is not worth a token. */
const LEAST_COUNT = 2;

interface Word {
  readonly chunk: string;
  readonly count: number;
  parts: string[];
}

/** How often two neighbouring parts would make a piece, and where. */
interface Candidate {
  readonly piece: string;
  count: number;
  readonly words: Set<Word>;
}

export function tally<T>(items: Iterable<T>): Map<T, number> {
  const counts = new Map<T, number>();
  for (const item of items) counts.set(item, (counts.get(item) ?? 0) + 1);
  return counts;
}

/**
 * The pieces that come first: characters of several bytes, and each word's first character with its space. The decoder
 * lets a model write neither part of a character nor a space alone.
 */
function essentials(words: readonly Word[]): string[] {
  const counts = new Map<string, number>();
  for (const { chunk, count } of words) {
    for (const piece of [...(chunk.match(/[^\0-\x7f]/gu) ?? []), ...(chunk.match(/^ ./u) ?? [])]) {
      counts.set(piece, (counts.get(piece) ?? 0) + count);
    }
  }
  return [...counts].sort((a, b) => b[1] - a[1]).map(([piece]) => piece);
}

/** Byte-pair encoding (Sennrich et al., 2016): adds pieces to `known` until there are `size` tokens, or none is left. */
export function learnVocabulary(texts: readonly string[], size: number, known: readonly string[] = []): string[] {
  const ranks = ranksOf(known);
  const room = (): boolean => FIXED_TOKENS + ranks.size < size;
  const words = [...tally(texts.flatMap((text) => chunksOf(` ${text}`)))].map(
    ([chunk, count]): Word => ({ chunk, count, parts: [] }),
  );
  for (const piece of essentials(words)) if (room() && !ranks.has(piece)) ranks.set(piece, ranks.size);
  for (const word of words) word.parts = merged(word.chunk, ranks);

  const candidates = new Map<string, Candidate>();
  // Only candidates at or above the bar are compared, and the bar drops when none is left.
  const contenders = new Set<Candidate>();
  let bar = 2 ** 30;
  const count = (word: Word, sign: number): void => {
    for (let i = 1; i < word.parts.length; i++) {
      const piece = word.parts[i - 1] + word.parts[i];
      const candidate = candidates.get(piece) ?? { piece, count: 0, words: new Set() };
      candidates.set(piece, candidate);
      candidate.count += sign * word.count;
      candidate.words.add(word);
      if (candidate.count >= bar) contenders.add(candidate);
      else contenders.delete(candidate);
    }
  };
  for (const word of words) count(word, 1);

  while (room() && bar >= LEAST_COUNT) {
    let best: Candidate | undefined;
    for (const candidate of contenders) if (!best || candidate.count > best.count) best = candidate;
    if (!best) {
      bar /= 2;
      for (const candidate of candidates.values()) if (candidate.count >= bar) contenders.add(candidate);
      continue;
    }
    ranks.set(best.piece, ranks.size);
    for (const word of [...best.words]) {
      count(word, -1);
      word.parts = merged(word.chunk, ranks);
      count(word, 1);
    }
  }
  return [...ranks.keys()];
}
