import { add } from "./arithmetic.js";
import { expandLike, zerosLike } from "./shaping.js";
import { dependencies, scalar, type Tensor } from "./tensor.js";

/** Traces the gradient of the sum of `loss` with respect to each of `parameters`, in reverse mode. */
export function gradients(loss: Tensor, parameters: readonly Tensor[]): Tensor[] {
  const order = dependencies([loss]);
  const varying = new Set<Tensor | undefined>(parameters);
  for (const tensor of order) {
    if (tensor.origin.kind === "operation" && tensor.dtype === "float32") {
      if (tensor.origin.inputs.some((x) => varying.has(x))) varying.add(tensor);
    }
  }

  const totals = new Map<Tensor, Tensor>([[loss, expandLike(scalar(1), loss)]]);
  for (const tensor of order.reverse()) {
    const { origin } = tensor;
    const total = totals.get(tensor);
    if (!total || origin.kind !== "operation" || !varying.has(tensor)) continue;
    const partials = origin.backward?.(total, tensor) ?? [];
    (origin.sources ?? origin.inputs).forEach((x, index) => {
      if (!x || !varying.has(x)) return;
      const [partial, earlier] = [partials[index], totals.get(x)];
      if (!partial) throw new Error(`${origin.type} has no gradient for input ${index}`);
      totals.set(x, earlier ? add(earlier, partial) : partial);
    });
  }
  return parameters.map((parameter) => totals.get(parameter) ?? zerosLike(parameter));
}
