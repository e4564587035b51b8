import { meanOf } from "../core/mean.js";
import { Random } from "../core/random.js";

// CLID's data selection (Hirsch and Tal, Algorithm 2), with the authors' published settings.

/** The percentile under which captions are cut off rises by this much a round. */
const POINTS_A_ROUND = 2;
export const ROUNDS = 100 / POINTS_A_ROUND;
/** The rounds take this share of the final run, and trusted data alone has the rest. */
const SELECTING = 0.6;
const STREAM = 4;

/** The round that the final run is in. It is `ROUNDS` during the trusted finish. */
export function roundAt(progress: number): number {
  return Math.min(ROUNDS, Math.floor((progress / SELECTING) * ROUNDS));
}

/** The log of the smooth step (1 + tanh((u − T) / s)) / 2, in a form that is finite however far `u` lies below `T`. */
export function logWeight(quality: number, threshold: number, smoothness: number): number {
  const x = (2 * (quality - threshold)) / smoothness;
  return Math.min(x, 0) - Math.log1p(Math.exp(-Math.abs(x)));
}

/** Half the standard deviation. The paper's 1 would weigh all captions alike wherever their qualities lie close. */
function usualSmoothness(qualities: readonly number[]): number {
  const mean = meanOf(qualities);
  return Math.sqrt(meanOf(qualities.map((u) => (u - mean) ** 2))) / 2 || 1;
}

/** Which extended captions each round trains on. */
export class Selection {
  readonly qualities: readonly number[];
  readonly smoothness: number;
  readonly #sorted: Float64Array;
  readonly #seed: number;

  constructor(qualities: readonly number[], seed: number, smoothness: number = usualSmoothness(qualities)) {
    this.qualities = qualities;
    this.smoothness = smoothness;
    this.#sorted = Float64Array.from(qualities).sort();
    this.#seed = seed;
  }

  /** A 1 for each caption in the round's sample, which is drawn anew, by weight and without replacement. */
  sample(round: number): Uint8Array {
    const { length } = this.qualities;
    const dropped = Math.floor((length * round) / ROUNDS);
    if (dropped === length) return new Uint8Array(length);
    const random = new Random(this.#seed, STREAM, round);
    // Taking the largest of these keys is the same as drawing one caption after another (the Gumbel top-k trick).
    const keys = Float64Array.from(
      this.qualities,
      (u) => logWeight(u, this.#sorted[dropped], this.smoothness) - Math.log(-Math.log(random.next())),
    );
    const least = keys.toSorted()[dropped];
    return Uint8Array.from(keys, (key) => Number(key >= least));
  }
}
