import { accumulate, type Tensors } from "../../tensor/adamw.js";
import { gradients } from "../../tensor/gradients.js";
import { zerosLike } from "../../tensor/shaping.js";
import type { Tensor } from "../../tensor/tensor.js";
import { isFixed } from "./weights.js";

const SUFFIX = ".gradient";

/** The gradient of `loss` for each of the parameters' `inputs`, as outputs of a graph. */
export function gradientOutputs(loss: Tensor, inputs: Readonly<Record<string, Tensor>>): Record<string, Tensor> {
  const traced = gradients(loss, Object.values(inputs));
  return Object.fromEntries(
    Object.entries(inputs).map(([name, tensor], at) => [name + SUFFIX, isFixed(name) ? zerosLike(tensor) : traced[at]]),
  );
}

/** Adds one pass's `gradientOutputs` to those of the passes before it, if there were any. */
export function addGradients(summed: Tensors | undefined, results: Tensors): Tensors {
  const found = Object.fromEntries(Object.entries(results).map(([name, it]) => [name.slice(0, -SUFFIX.length), it]));
  if (summed) accumulate(summed, found);
  return summed ?? found;
}
