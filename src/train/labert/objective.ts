import type { Random } from "../../core/random.js";
import type { Question } from "../../decode/refine.js";
import { END, type Layout, MASK } from "../../decode/refine-words.js";
import { indices } from "../../models/compact/feeds.js";
import { REGIONS, slotInputs, WHOLE } from "../../models/labert/feeds.js";
import type { SavedLabert } from "../../models/labert/folder.js";
import { Labert } from "../../networks/labert.js";
import { add, mul, sum } from "../../tensor/arithmetic.js";
import { pick } from "../../tensor/layers.js";
import type { Feeds } from "../../tensor/runtime.js";
import { input, sizeOf, type Tensor } from "../../tensor/tensor.js";
import { gradientOutputs } from "../compact/passes.js";

const END_WEIGHT = 0.5;
const SMOOTHING = 0.1;
/** A text is read from left to right in this many steps. */
const STRETCHES = 4;

/** A question about a text, and its answer for each asked slot. */
export interface Exercise extends Question {
  readonly level: number;
  readonly targets: readonly number[];
}

/** Ends pad every caption, so each counts for less than a word. */
export function weightOf(target: number): number {
  return target === END ? END_WEIGHT : 1;
}

/** From a tenth of the slots to all of them, each count as likely as another. */
export function masked({ level, tokens }: Layout, random: Random): Exercise {
  const count = random.integer(Math.max(1, Math.floor(tokens.length / 10)), tokens.length);
  const asked = random.shuffled([...tokens.keys()]).slice(0, count);
  const shown = [...tokens];
  for (const slot of asked) shown[slot] = MASK;
  return { level, tokens: shown, asked, targets: asked.map((slot) => tokens[slot]) };
}

/** The text and its first end, a stretch at a time, each with only the earlier ones in sight. */
export function stretches({ level, tokens }: Layout): Exercise[] {
  const length = tokens.indexOf(END) + 1;
  const count = Math.min(STRETCHES, length);
  return Array.from({ length: count }, (_, stretch) => {
    const [from, to] = [stretch, stretch + 1].map((at) => Math.floor((at * length) / count));
    const asked = [...tokens.keys()].slice(from, to);
    return { level, tokens: [...tokens].fill(MASK, from), asked, targets: tokens.slice(from, to) };
  });
}

export function targetFeeds(targets: readonly number[]): Feeds {
  return {
    targets: indices(targets),
    weights: { data: Float32Array.from(targets, weightOf), shape: [targets.length, 1] },
  };
}

/**
 * From a pass's feeds and the parameters to `loss`, the weighted cross-entropy of its masked slots, and to the gradient
 * of that with its labels smoothed, as `NAME.gradient` for each parameter.
 */
export function traceObjective({ design, parameters }: SavedLabert): {
  loss: Tensor;
  gradients: Record<string, Tensor>;
} {
  const inputs = Object.fromEntries(Object.entries(parameters).map(([name, { shape }]) => [name, input(name, shape)]));
  const network = new Labert(design, inputs);
  const logProbabilities = network.fill(slotInputs(parameters["head.bias"].shape[0]), network.see(REGIONS, WHOLE));
  const weights = input("weights", ["rows", 1]);
  const weighted = (rows: Tensor): Tensor => mul(sum(mul(rows, weights)), -1);

  const right = pick(logProbabilities, input("targets", ["rows"], "int32"));
  const spread = mul(sum(logProbabilities, [1]), SMOOTHING / sizeOf(logProbabilities, 1));
  return {
    loss: weighted(right),
    gradients: gradientOutputs(weighted(add(mul(right, 1 - SMOOTHING), spread)), inputs),
  };
}
