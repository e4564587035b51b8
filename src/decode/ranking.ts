import type { Random } from "../core/random.js";

/** Ever deeper looks at a row. The first nearly always suffices, and nothing past the last is worth writing. */
const DEPTHS = [32, 256];

/** The next token from `from` on that beats `floor`. Nearly all of a step's time is this loop, so it stands alone. */
function nextAbove(row: Float32Array, from: number, floor: number): number {
  const { length } = row;
  let token = from;
  while (token < length && !(row[token] > floor)) token++;
  return token;
}

/** The `count` likeliest tokens, best first, in one pass over the row. */
function top(row: Float32Array, count: number): number[] {
  const best: number[] = [];
  let floor = -Infinity;
  for (let token = nextAbove(row, 0, floor); token < row.length; token = nextAbove(row, token + 1, floor)) {
    const value = row[token];
    let at = Math.min(best.length, count - 1);
    for (; at > 0 && row[best[at - 1]] < value; at--) best[at] = best[at - 1];
    best[at] = token;
    if (best.length === count) floor = row[best[count - 1]];
  }
  return best;
}

/** A row's likely tokens in order of probability, found only as far as they are asked for. */
export class Ranking {
  /** Log-probabilities, by token. */
  readonly row: Float32Array;
  #tokens: number[];

  constructor(row: Float32Array) {
    this.row = row;
    this.#tokens = top(row, DEPTHS[0]);
  }

  get best(): number {
    return this.#tokens[0] ?? 0;
  }

  *[Symbol.iterator](): Generator<number> {
    for (let i = 0; i < this.#tokens.length; i++) {
      yield this.#tokens[i];
      if (i === DEPTHS[0] - 1 && this.#tokens.length === DEPTHS[0]) this.#tokens = top(this.row, DEPTHS[1]);
    }
  }

  /** Nucleus sampling: one of the likeliest tokens that together have probability `topP`. */
  draw(topP: number, random: Random): number {
    const nucleus: number[] = [];
    let mass = 0;
    for (const token of this) {
      nucleus.push(token);
      mass += Math.exp(this.row[token]);
      if (mass >= topP) break;
    }
    let left = random.next() * mass;
    for (const token of nucleus) {
      left -= Math.exp(this.row[token]);
      if (left < 0) return token;
    }
    return this.best;
  }
}
