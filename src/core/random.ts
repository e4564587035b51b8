/** Seeded random numbers (SplitMix32): the same seed gives the same stream on every machine. */
export class Random {
  #state = 0;

  /** Several seeds name an independent stream, such as `new Random(seed, step)`. */
  constructor(...seeds: number[]) {
    for (const seed of seeds) {
      this.#state = this.#bits() ^ seed;
      this.#state = this.#bits() ^ Math.floor(seed / 2 ** 32);
    }
  }

  #bits(): number {
    this.#state = (this.#state + 0x9e3779b9) | 0;
    let bits = Math.imul(this.#state ^ (this.#state >>> 16), 0x21f0aaad);
    bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
    return (bits ^ (bits >>> 15)) >>> 0;
  }

  /** Uniform in [0, 1). */
  next(): number {
    return this.#bits() / 2 ** 32;
  }

  /** A whole number from `low` to `high`, both included. */
  integer(low: number, high: number): number {
    return low + Math.floor(this.next() * (high - low + 1));
  }

  chance(probability: number): boolean {
    return this.next() < probability;
  }

  normal(): number {
    return Math.sqrt(-2 * Math.log(1 - this.next())) * Math.cos(2 * Math.PI * this.next());
  }

  pick<T>(items: readonly T[]): T {
    return items[this.integer(0, items.length - 1)];
  }

  shuffled<T>(items: readonly T[]): T[] {
    const result = [...items];
    for (let i = result.length - 1; i > 0; i--) {
      const j = this.integer(0, i);
      [result[i], result[j]] = [result[j], result[i]];
    }
    return result;
  }
}
