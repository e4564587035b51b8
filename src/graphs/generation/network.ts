import type { Values } from "../../tensor/tensor.js";

/** One hidden layer beside a linear path. It is too small to be worth a session of the runtime. */
export interface Network {
  /** [inputs, width] */
  readonly hidden: Values;
  /** [width, labels] */
  readonly output: Values;
  /** [inputs, labels] */
  readonly direct: Values;
}

/** What a network is asked. */
export interface Question {
  readonly inputs: Float32Array;
  /** Added to the logits: what counts alone say about each label. */
  readonly prior: Float32Array;
}

/** A vector times a matrix. It takes four rows at a time, which spares most of the writes. */
export function times(vector: Float32Array, { data, shape }: Values): Float32Array {
  const columns = shape[1];
  const result = new Float32Array(columns);
  let row = 0;
  for (; row + 4 <= vector.length; row += 4) {
    const a = vector[row];
    const b = vector[row + 1];
    const c = vector[row + 2];
    const d = vector[row + 3];
    if (a === 0 && b === 0 && c === 0 && d === 0) continue;
    for (let column = 0, at = row * columns; column < columns; column++, at++) {
      result[column] += a * data[at] + b * data[at + columns] + c * data[at + 2 * columns] + d * data[at + 3 * columns];
    }
  }
  for (; row < vector.length; row++) {
    for (let column = 0; column < columns; column++) result[column] += vector[row] * data[row * columns + column];
  }
  return result;
}

export function logitsOf({ hidden, output, direct }: Network, { inputs, prior }: Question): number[] {
  const active = times(inputs, hidden).map((value) => Math.max(0, value));
  const [deep, linear] = [times(active, output), times(inputs, direct)];
  return Array.from(prior, (value, label) => value + deep[label] + linear[label]);
}

export function chancesOf(network: Network, question: Question): number[] {
  const logits = logitsOf(network, question);
  const top = Math.max(...logits);
  const weights = logits.map((logit) => Math.exp(logit - top));
  const total = weights.reduce((a, b) => a + b);
  return weights.map((weight) => weight / total);
}

export function indexOfLargest(values: readonly number[]): number {
  return values.indexOf(Math.max(...values));
}
