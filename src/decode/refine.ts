import { levelRange } from "../text/words.js";
import { EDGE, END, MASK, slotsOf, UNKNOWN } from "./refine-words.js";
import { checkAbort } from "./scorer.js";

// Iterative refinement (Deng et al., 2020): write every slot at once, then mask and rewrite the least confident.

/** CLID's pass counts by level. It has none for captions past level 7, which go on in steps of 5. */
const CAPTION_PASSES = [10, 15, 20, 25, 30, 35, 40, 45, 50, 55, 60, 65, 70];
/** CLID lists 12 counts for 13 levels. They are taken in order, and the last serves twice. */
const PARAGRAPH_PASSES = [10, 10, 15, 15, 25, 25, 40, 40, 50, 60, 60, 65, 65];

/** Slots with some masked, and those whose tokens are wanted. */
export interface Question {
  readonly tokens: readonly number[];
  readonly asked: readonly number[];
  /** Each slot sees only the tokens before it, so one pass reads a whole text. Later slots may be left off. */
  readonly leftToRight?: boolean;
}

/** A model's side of refinement, for one image: a row of log-probabilities for each asked slot of each question. */
export type Filler = (level: number, questions: readonly Question[]) => Promise<Float32Array[]>;

/** What a slot may hold, given the others: any token that passes a test, or only the end. */
export type SlotFilter = (tokens: readonly number[], slot: number) => ((token: number) => boolean) | "end";

export interface Refinement {
  readonly level: number;
  readonly passes: number;
  readonly endDecay?: number;
  readonly filter?: SlotFilter;
  /** Makes it a sampler. */
  readonly draw?: (row: Float32Array) => number;
  readonly signal?: AbortSignal;
}

export interface Written {
  readonly token: number;
  /** What the model gave the token when it was written. */
  readonly logProbability: number;
  /** The model wanted another. */
  readonly forced: boolean;
}

export function passesOf(level: number, paragraph: boolean): number {
  return (paragraph ? PARAGRAPH_PASSES : CAPTION_PASSES)[level - 1];
}

/** Rules out the tokens that no caption holds, and applies end-token decay, in place. */
export function adjust(row: Float32Array, slot: number, { level, endDecay = 1 }: Refinement): Float32Array {
  for (const token of [MASK, UNKNOWN, EDGE]) row[token] = -Infinity;
  const { min, max } = levelRange(level);
  // The paper's γ^(H − i + 1) counts slots from 1. It reaches 1 where the level ends, and the margin keeps that.
  if (slot + 1 >= min && slot < max) row[END] += (max - slot) * Math.log(endDecay);
  return row;
}

/** The likeliest token that is allowed, or the end if none is. */
function likeliest(row: Float32Array, allows?: (token: number) => boolean): number {
  let best = END;
  let floor = -Infinity;
  for (let token = 0; token < row.length; token++) {
    if (row[token] > floor && (!allows || allows(token))) {
      best = token;
      floor = row[token];
    }
  }
  return best;
}

/** The slots up to and including the first end. With no `filter`, where that falls is the model's own choice. */
export async function refine(fill: Filler, refinement: Refinement): Promise<Written[]> {
  const { level, passes, filter, draw, signal } = refinement;
  const tokens = Array<number>(slotsOf(level)).fill(MASK);
  const slots = [...tokens.keys()];
  const confidence = slots.map(() => 0);
  const written: Written[] = [];
  for (let pass = 0; pass < passes; pass++) {
    await checkAbort(signal);
    const masked = Math.max(1, Math.floor((slots.length * (passes - pass)) / passes));
    for (const slot of slots.toSorted((a, b) => confidence[a] - confidence[b]).slice(0, masked)) tokens[slot] = MASK;

    for (const [slot, row] of (await fill(level, [{ tokens, asked: slots }])).entries()) {
      const best = likeliest(adjust(row, slot, refinement));
      const rule = filter?.(tokens, slot);
      const allows = rule === "end" ? (token: number): boolean => token === END : rule;
      const kept = tokens[slot] !== MASK;
      if (kept && (allows?.(tokens[slot]) ?? true)) {
        confidence[slot] = (confidence[slot] + Math.exp(row[best])) / 2;
      } else {
        const wanted = draw?.(row) ?? best;
        const token = (allows?.(wanted) ?? true) ? wanted : likeliest(row, allows);
        tokens[slot] = token;
        written[slot] = { token, logProbability: row[token], forced: kept || token !== wanted };
        // The row of a slot that was not masked says little, so its stand-in is the first to be masked again.
        confidence[slot] = kept ? 0 : Math.exp(row[token]);
      }
      // An end that stays in sight lets the model fit the caption to it.
      if (rule === "end") confidence[slot] = 1;
    }
  }
  const end = tokens.indexOf(END);
  return end < 0 ? [...written, { token: END, logProbability: 0, forced: false }] : written.slice(0, end + 1);
}
