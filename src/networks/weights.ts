import { add } from "../tensor/arithmetic.js";
import { frozenProduct, type Kernel } from "../tensor/frozen.js";
import type { Safetensors } from "../tensor/safetensors.js";
import { elementCount, stored, type Tensor } from "../tensor/tensor.js";

/** A network's weights, under the publisher's names. */
export interface Weights {
  tensor(name: string): Tensor;
  /** Applies the named linear layers to `x` [rows, inputs] as one product, with their outputs side by side. */
  linear(x: Tensor, ...names: string[]): Tensor;
  /** The weights whose names go on after `prefix` and a dot. */
  within(prefix: string): Weights;
}

/** Weights that come from the publisher's file and are never trained. */
export function frozenWeights(file: Safetensors, kernelOf: (name: string) => Kernel, path: string = ""): Weights {
  const stack = (names: readonly string[]): Float32Array => {
    const parts = names.map((name) => file.read(name).data);
    const whole = new Float32Array(parts.reduce((length, part) => length + part.length, 0));
    parts.reduce((offset, part) => {
      whole.set(part, offset);
      return offset + part.length;
    }, 0);
    return whole;
  };

  return {
    tensor: (name: string): Tensor =>
      stored(path + name, file.entry(path + name).shape, "float32", () => stack([path + name])),
    linear(x: Tensor, ...names: string[]): Tensor {
      const [matrices, biases] = ["weight", "bias"].map((part) => names.map((name) => `${path}${name}.${part}`));
      const name = path + names.join("+");
      const outputs = matrices.reduce((rows, matrix) => rows + file.entry(matrix).shape[0], 0);
      const inputs = elementCount(file.entry(matrices[0]).shape.slice(1));
      const product = frozenProduct(x, { name, outputs, inputs, read: () => stack(matrices) }, kernelOf(name));
      if (!file.entries.has(biases[0])) return product;
      return add(
        product,
        stored(`${name}.bias`, [outputs], "float32", () => stack(biases)),
      );
    },
    within: (prefix: string): Weights => frozenWeights(file, kernelOf, `${path}${prefix}.`),
  };
}
