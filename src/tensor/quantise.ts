import type { Values } from "./tensor.js";

/** The width of the Hadamard rotation, which spreads an outlying channel over its neighbours. */
export const ROTATION = 64;

export interface Quantised {
  readonly codes: Int8Array;
  /** One for each run of `block` codes. */
  readonly scales: Float32Array;
}

export function transposeData<D extends Float32Array | Int8Array>(data: D, rows: number): D {
  const columns = data.length / rows;
  const result = data.slice() as D;
  const tile = 32; // Keeps both sides of the copy in the cache.
  for (let top = 0; top < rows; top += tile) {
    const bottom = Math.min(top + tile, rows);
    for (let column = 0; column < columns; column++) {
      for (let row = top; row < bottom; row++) result[column * rows + row] = data[row * columns + column];
    }
  }
  return result;
}

/** Multiplies each run of `ROTATION` numbers by the orthonormal Hadamard matrix, in place. */
export function rotate(data: Float32Array): Float32Array {
  for (let step = 1; step < ROTATION; step *= 2) {
    for (let start = 0; start < data.length; start += 2 * step) {
      for (let i = start; i < start + step; i++) {
        const a = data[i];
        const b = data[i + step];
        data[i] = (a + b) * Math.SQRT1_2;
        data[i + step] = (a - b) * Math.SQRT1_2;
      }
    }
  }
  return data;
}

export function rotationMatrix(): Values {
  const identity = Float32Array.from({ length: ROTATION ** 2 }, (_, i) => (i % (ROTATION + 1) === 0 ? 1 : 0));
  return { data: rotate(identity), shape: [ROTATION, ROTATION] };
}

/** Symmetric quantisation: each run of `block` numbers is scaled so that its largest becomes ±`limit`. */
export function quantise(data: Float32Array, block: number, limit: number): Quantised {
  const codes = new Int8Array(data.length);
  const scales = new Float32Array(data.length / block);
  for (let run = 0; run < scales.length; run++) {
    const end = (run + 1) * block;
    let largest = 0;
    for (let i = run * block; i < end; i++) largest = Math.max(largest, Math.abs(data[i]));
    scales[run] = largest / limit || 1;
    const inverse = 1 / scales[run];
    for (let i = run * block; i < end; i++) codes[i] = Math.floor(data[i] * inverse + 0.5);
  }
  return { codes, scales };
}
