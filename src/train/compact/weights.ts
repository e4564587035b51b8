import { meanOf } from "../../core/mean.js";
import type { Random } from "../../core/random.js";
import { type Blueprint, type SavedNetwork, shapesOf } from "../../models/compact/folder.js";
import { EMBEDDING } from "../../networks/encoder-decoder.js";
import type { Tensors } from "../../tensor/optimisers.js";
import { elementCount, splitRows, stackRows, type Values } from "../../tensor/tensor.js";
import { FIXED_TOKENS, subwordTokenizer } from "../../text/vocabulary.js";

/** Few lemmas are in any one caption. */
const LABEL_LOGIT = -5;

/** These are measured once, and not learned. */
export function isFixed(name: string): boolean {
  return name.startsWith("features.");
}

/** SigLIP's features are mostly what all images share. Taking that out lets a network learn several times sooner. */
function standardisation(samples: readonly Values[]): Tensors {
  const rows = samples.flatMap(splitRows);
  const mean = (of: (value: number, column: number) => number): Float32Array =>
    new Float32Array(EMBEDDING).map(
      (_, column) => rows.reduce((total, row) => total + of(row[column], column), 0) / Math.max(1, rows.length),
    );
  const centre = mean((value) => value);
  const scale = mean((value, column) => (value - centre[column]) ** 2).map((variance) => (variance + 0.01) ** -0.5);
  return {
    "features.centre": { data: centre, shape: [EMBEDDING] },
    "features.scale": { data: scale, shape: [EMBEDDING] },
  };
}

/** The log of each token's share, so that the first steps need not learn it. */
function tokenPrior(counts: Float32Array): Values {
  const mean = counts.reduce((total, count) => total + Math.log(count + 1), 0) / counts.length;
  return { data: counts.map((count) => Math.log(count + 1) - mean), shape: [counts.length] };
}

/**
 * Each residual block starts by adding nothing. `samples` are the features of some training images, and `counts` say
 * how often each token is to be written.
 */
export function firstWeights(
  shapes: Readonly<Record<string, readonly number[]>>,
  samples: readonly Values[],
  counts: Float32Array,
  random: Random,
): Tensors {
  const start = (name: string, shape: readonly number[]): (() => number) => {
    if (name.endsWith(".gain")) return () => 1;
    if (name === "labels.bias") return () => LABEL_LOGIT;
    if (/(bias|signals|out\.weight|(labels|head)\.weight)$/.test(name)) return () => 0;
    const spread = (/^summary/.test(name) ? 0.5 : 1) / Math.sqrt(shape[name === "tokens.weight" ? 1 : 0]);
    return () => spread * random.normal();
  };
  const weights = Object.entries(shapes).map(([name, shape]) => [
    name,
    { shape, data: new Float32Array(elementCount(shape)).map(start(name, shape)) },
  ]);
  return { ...Object.fromEntries(weights), ...standardisation(samples), "head.bias": tokenPrior(counts) };
}

/** An encoder-decoder that is to learn `texts`. */
export function freshWeights(
  blueprint: Blueprint,
  samples: readonly Values[],
  texts: readonly string[],
  random: Random,
): Tensors {
  const { encode, end } = subwordTokenizer(blueprint.vocabulary);
  const counts = new Float32Array(FIXED_TOKENS + blueprint.vocabulary.length);
  for (const text of texts) for (const token of [...encode(` ${text}`), end]) counts[token]++;
  return firstWeights(shapesOf(blueprint), samples, counts, random);
}

/** One column of a table, averaged over the rows of the tokens that spell a word. A vector is a table of one column. */
export function spelledMean({ data, shape }: Values, spelling: readonly number[], column: number): number {
  return meanOf(spelling.map((token) => data[token * (shape[1] ?? 1) + column]));
}

/** The tables with a row for each token, lengthened. Each new token starts as the mean of its `spellings`. */
export function grownTables(parameters: Tensors, spellings: readonly (readonly number[])[], random: Random): Tensors {
  const grown = (name: string, noise: number): [string, Values] => {
    const { data, shape } = parameters[name];
    const width = shape[1] ?? 1;
    const whole = new Float32Array(data.length + spellings.length * width).map((_, at) => {
      if (at < data.length) return data[at];
      const parts = spellings[Math.floor((at - data.length) / width)];
      return spelledMean(parameters[name], parts, at % width) + noise * random.normal();
    });
    return [name, { data: whole, shape: shape.with(0, shape[0] + spellings.length) }];
  };
  // Without noise, pieces of the same few bytes would be hard to tell apart.
  const entries = [
    grown("tokens.weight", parameters["tokens.weight"].shape[1] ** -0.5),
    grown("head.weight", 0),
    ...["head.bias", "repeats.bias"].filter((name) => name in parameters).map((name) => grown(name, 0)),
  ];
  return Object.fromEntries(entries);
}

/** The saved weights for a longer vocabulary. A new piece starts as the mean of the tokens that spelled it. */
export function grownWeights(saved: SavedNetwork, blueprint: Blueprint, random: Random): Tensors {
  const old = subwordTokenizer(saved.vocabulary);
  const spellings = blueprint.vocabulary.slice(saved.vocabulary.length).map(old.encode);
  const all: Tensors = { ...saved.parameters, ...grownTables(saved.parameters, spellings, random) };
  // The flag of a new language is a further row of each table of signals, and starts by adding nothing.
  const withFlags = (name: string, shape: number[]): Values =>
    name.endsWith(".signals") ? { ...stackRows([all[name].data], elementCount(shape)), shape } : all[name];
  return Object.fromEntries(Object.entries(shapesOf(blueprint)).map(([name, shape]) => [name, withFlags(name, shape)]));
}
