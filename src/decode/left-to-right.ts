import { ENGLISH } from "../languages/english.js";
import { bare } from "../text/words.js";
import { Ranking } from "./ranking.js";
import { adjust, type Filler, type Question, type Refinement, type Written } from "./refine.js";
import { END, MASK, slotsOf, type Words } from "./refine-words.js";
import { checkAbort } from "./scorer.js";

export const BEAMS = 3;

/**
 * The nats that a token loses for each time that it came before as a content word, and again for each time that it
 * followed the same token. At twice this, a long text invents things to avoid naming the real ones again.
 */
const REPEAT_COST = 0.7;

/** For questions from `nextSlot`. The likeliest long text goes round in circles, as in "a bench on the side of the bench". */
export function avoidingRepeats(fill: Filler, words: Words): Filler {
  return async (level: number, questions: readonly Question[]): Promise<Float32Array[]> => {
    const rows = await fill(level, questions);
    for (const [beam, { tokens }] of questions.entries()) {
      const earlier = tokens.slice(0, -1);
      for (const [slot, token] of earlier.entries()) {
        if (!ENGLISH.dangles(bare(words.piece(token).trim()))) rows[beam][token] -= REPEAT_COST;
        if (earlier[slot - 1] === earlier.at(-1)) rows[beam][token] -= REPEAT_COST;
      }
    }
    return rows;
  };
}

/** Asks for the slot after `written`. A network that never learned to read from left to right sees the later ones masked. */
export function nextSlot(written: readonly Written[], level: number, leftToRight?: boolean): Question {
  const length = leftToRight ? written.length + 1 : slotsOf(level);
  return {
    tokens: Array.from({ length }, (_, at) => written[at]?.token ?? MASK),
    asked: [written.length],
    leftToRight,
  };
}

export function totalOf(written: readonly Written[]): number {
  return written.reduce((sum, { logProbability }) => sum + logProbability, 0);
}

/** Which tokens may follow `written`. The level's last slot can only end. */
function allowedAfter(written: readonly Written[], { level, filter }: Refinement): (token: number) => boolean {
  const earlier = written.map(({ token }) => token);
  const rule = earlier.length === slotsOf(level) - 1 ? "end" : filter?.(earlier, earlier.length);
  return (token: number): boolean => (rule === "end" ? token === END : (rule?.(token) ?? true));
}

/** The tokens to try after `written`: the likeliest that are allowed, or one that is drawn, or else the end. */
function movesAfter(written: readonly Written[], row: Float32Array, refinement: Refinement): Written[] {
  const allows = allowedAfter(written, refinement);
  const drawn = refinement.draw?.(row);
  const tokens = drawn !== undefined && allows(drawn) ? [drawn] : [];
  for (const token of new Ranking(row)) {
    if (tokens.length >= (refinement.draw ? 1 : BEAMS)) break;
    if (allows(token)) tokens.push(token);
  }
  return (tokens.length > 0 ? tokens : [END]).map((token) => ({ token, logProbability: row[token], forced: false }));
}

async function search(fill: Filler, refinement: Refinement): Promise<Written[]> {
  const { level, signal } = refinement;
  const ended: Written[][] = [];
  let live: Written[][] = [[]];
  while (live.length > 0) {
    await checkAbort(signal);
    const questions = live.map((written) => nextSlot(written, level, true));
    const rows = await fill(level, questions);
    const grown = live.flatMap((written, beam) => {
      const moves = movesAfter(written, adjust(rows[beam], written.length, refinement), refinement);
      return moves.map((move) => [...written, move]);
    });
    const best = grown.sort((a, b) => totalOf(b) - totalOf(a)).slice(0, BEAMS - ended.length);
    ended.push(...best.filter((written) => written.at(-1)?.token === END));
    live = best.filter((written) => !ended.includes(written));
  }
  // By the total, the shortest would nearly always win, even one that falls short of the level.
  return ended.sort((a, b) => totalOf(b) / b.length - totalOf(a) / a.length)[0];
}

/** A caption's slots up to and including the end, by beam search. The filter acts only if the model's own text fails it. */
export async function writeLeftToRight(fill: Filler, refinement: Refinement): Promise<Written[]> {
  const own = await search(fill, { ...refinement, filter: undefined });
  if (own.every(({ token }, slot) => allowedAfter(own.slice(0, slot), refinement)(token))) return own;
  return (await search(fill, refinement)).map((slot) => ({ ...slot, forced: true }));
}
