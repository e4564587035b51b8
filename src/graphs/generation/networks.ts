import { fileURLToPath } from "node:url";
import { writeAtomic } from "../../core/atomic.js";
import { CutlineError } from "../../core/errors.js";
import { SIGLIP, towerVariant } from "../../models/compact/tower.js";
import { contentHash } from "../../models/tower.js";
import { pendingFloats, readSafetensors, serialise } from "../../tensor/safetensors.js";
import type { Values } from "../../tensor/tensor.js";
import { COLOURS, NAMES, PREDICATES, SETTINGS, TRAITS } from "./vocabulary.js";

/** One hidden layer beside a linear path. It is too small to be worth a session of the runtime. */
export interface Network {
  /** [inputs, width] */
  readonly hidden: Values;
  /** [width, labels] */
  readonly output: Values;
  /** [inputs, labels] */
  readonly direct: Values;
}

/** A network's input for one thing, or one pair of things. */
export interface NetworkInput {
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

export function logitsOf({ hidden, output, direct }: Network, { inputs, prior }: NetworkInput): number[] {
  const active = times(inputs, hidden).map((value) => Math.max(0, value));
  const [deep, linear] = [times(active, output), times(inputs, direct)];
  return Array.from(prior, (value, label) => value + deep[label] + linear[label]);
}

export function chancesOf(network: Network, input: NetworkInput): number[] {
  const logits = logitsOf(network, input);
  const top = Math.max(...logits);
  const weights = logits.map((logit) => Math.exp(logit - top));
  const total = weights.reduce((a, b) => a + b);
  return weights.map((weight) => weight / total);
}

export function indexOfLargest(values: readonly number[]): number {
  return values.indexOf(Math.max(...values));
}

export const WEIGHTS_FILE = fileURLToPath(new URL("../../../models/graph-generator.safetensors", import.meta.url));

/** Each network's outputs. */
export const LABELS = {
  setting: SETTINGS.map(({ name }) => name),
  name: NAMES,
  colour: COLOURS,
  trait: TRAITS,
  relation: PREDICATES,
} as const;
export type Task = keyof typeof LABELS;
export const TASKS = Object.keys(LABELS) as Task[];

/** How often each label was said of a kind, or of a pair of kinds. `countKey` gives the keys. */
export type Counts = Record<string, Record<string, number>>;

export function countKey(task: Task, ...kinds: string[]): string {
  return [task, ...kinds].join("|");
}

/** What is needed to make the networks' inputs. */
export interface Basis {
  readonly kinds: readonly string[];
  readonly counts: Counts;
  /** The mean of the tower's embeddings: [768]. */
  readonly mean: Values;
  /** Their leading principal components: [768, components]. */
  readonly projection: Values;
}

export interface Weights extends Basis {
  readonly networks: Readonly<Record<Task, Network>>;
}

/** Weights mean something only with the features and the labels that they were learned on. */
const IDENTITY: Readonly<Record<string, string>> = {
  format: "cutline-graph-generator",
  version: "1",
  tower: `${SIGLIP.revision}-${towerVariant()}`,
  vocabulary: contentHash(Buffer.from(JSON.stringify(LABELS))),
};

export function readWeights(path: string = WEIGHTS_FILE): Weights {
  const { tensors, metadata } = readSafetensors(path);
  for (const [field, expected] of Object.entries(IDENTITY)) {
    if (metadata[field] === expected) continue;
    const cause = `expected the ${field} ${expected}, but got ${metadata[field] ?? "none"}`;
    throw new CutlineError("invalid_model", `Cannot use ${path}: ${cause}`);
  }
  const networks = TASKS.map((task): [Task, Network] => [
    task,
    { hidden: tensors[`${task}.hidden`], output: tensors[`${task}.output`], direct: tensors[`${task}.direct`] },
  ]);
  return {
    kinds: JSON.parse(metadata.kinds),
    counts: JSON.parse(metadata.counts),
    mean: tensors.mean,
    projection: tensors.projection,
    networks: Object.fromEntries(networks) as Record<Task, Network>,
  };
}

export function writeWeights(path: string, { kinds, counts, mean, projection, networks }: Weights): Promise<void> {
  const layers = TASKS.flatMap((task) => Object.entries(networks[task]).map(([name, x]) => [`${task}.${name}`, x]));
  const tensors = pendingFloats({ mean, projection, ...Object.fromEntries(layers) }, "BF16");
  const metadata = { ...IDENTITY, kinds: JSON.stringify(kinds), counts: JSON.stringify(counts) };
  return writeAtomic(path, serialise(tensors, metadata));
}
