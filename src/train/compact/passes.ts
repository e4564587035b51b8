import { accumulate, type Tensors } from "../../tensor/adamw.js";
import { gradients } from "../../tensor/gradients.js";
import { zerosLike } from "../../tensor/shaping.js";
import type { Tensor } from "../../tensor/tensor.js";
import type { Loss } from "../learner.js";
import { isFixed } from "./weights.js";

const SUFFIX = ".gradient";

/** The gradient of `loss` for each of the parameters' `inputs`, as outputs of a graph. */
export function gradientOutputs(loss: Tensor, inputs: Readonly<Record<string, Tensor>>): Record<string, Tensor> {
  const traced = gradients(loss, Object.values(inputs));
  return Object.fromEntries(
    Object.entries(inputs).map(([name, tensor], at) => [name + SUFFIX, isFixed(name) ? zerosLike(tensor) : traced[at]]),
  );
}

/** Adds up a step's passes. `results` are those of a pass's `gradientOutputs`, or none where only the loss is wanted. */
export async function sumPasses<Pass>(
  passes: readonly Pass[],
  signal: AbortSignal | undefined,
  run: (pass: Pass) => Promise<Loss & { results: Tensors }>,
): Promise<Loss & { gradients: Tensors }> {
  let [total, tokens] = [0, 0];
  let summed: Tensors | undefined;
  for (const pass of passes) {
    signal?.throwIfAborted();
    const { results, ...loss } = await run(pass);
    total += loss.total;
    tokens += loss.tokens;
    const found = Object.fromEntries(Object.entries(results).map(([name, it]) => [name.slice(0, -SUFFIX.length), it]));
    if (summed) accumulate(summed, found);
    summed ??= found;
  }
  return { total, tokens, gradients: summed ?? {} };
}
