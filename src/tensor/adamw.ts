import type { Values } from "./tensor.js";

const BETA1 = 0.9;
const BETA2 = 0.99;
const EPSILON = 1e-8;

export type Tensors = Readonly<Record<string, Values>>;

/** Running means of each parameter's gradient, and of its square. */
export interface Moments {
  readonly first: Tensors;
  readonly second: Tensors;
}

export interface Update {
  /** Counted from 1. */
  readonly step: number;
  readonly rateOf: (name: string) => number;
  /** Multiplies the gradients. */
  readonly scale: number;
  /** Each step takes this share of its rate off every weight. */
  readonly decay: number;
}

export function zeroed(like: Tensors): Tensors {
  return Object.fromEntries(
    Object.entries(like).map(([name, { data, shape }]) => [name, { data: new Float32Array(data.length), shape }]),
  );
}

/** Adds `terms` to `totals`, in place. */
export function accumulate(totals: Tensors, terms: Tensors): void {
  for (const [name, { data }] of Object.entries(totals)) {
    const term = terms[name].data;
    for (let i = 0; i < data.length; i++) data[i] += term[i];
  }
}

export function jointLength(tensors: Tensors): number {
  let squares = 0;
  for (const { data } of Object.values(tensors)) for (let i = 0; i < data.length; i++) squares += data[i] * data[i];
  return Math.sqrt(squares);
}

/** One step of AdamW (Loshchilov and Hutter, 2019), on `parameters` and `moments` in place. */
export function adamW(
  parameters: Tensors,
  gradients: Tensors,
  moments: Moments,
  { step, rateOf, scale, decay }: Update,
): void {
  const firstBias = 1 / (1 - BETA1 ** step);
  const secondBias = 1 / (1 - BETA2 ** step);
  for (const [name, { data }] of Object.entries(parameters)) {
    const [gradient, first, second] = [gradients, moments.first, moments.second].map((tensors) => tensors[name].data);
    const rate = rateOf(name);
    for (let i = 0; i < data.length; i++) {
      const g = gradient[i] * scale;
      first[i] = BETA1 * first[i] + (1 - BETA1) * g;
      second[i] = BETA2 * second[i] + (1 - BETA2) * g * g;
      data[i] -= rate * ((first[i] * firstBias) / (Math.sqrt(second[i] * secondBias) + EPSILON) + decay * data[i]);
    }
  }
}
