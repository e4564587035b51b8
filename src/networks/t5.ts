import { add, mul } from "../tensor/arithmetic.js";
import { attend } from "../tensor/attention.js";
import { relu, rmsNorm } from "../tensor/layers.js";
import { gather, reshape, split, transpose } from "../tensor/shaping.js";
import type { Tensor } from "../tensor/tensor.js";
import type { Weights } from "./weights.js";

export const T5_SMALL = { layers: 6, width: 512, heads: 8 };
const EPSILON = 1e-6;

/** T5's bucket for a key that stands `distance` tokens after its query: exact up to 8, and logarithmic up to 128. */
export function bucketOf(distance: number): number {
  const far = Math.abs(distance);
  return (distance > 0 ? 16 : 0) + (far < 8 ? far : Math.min(15, 8 + Math.floor(2 * Math.log2(far / 8))));
}

/** T5's encoder (Raffel et al., 2020), from `embeddings` [tokens, width] and `buckets` [tokens × tokens]. */
export function t5Encoder(size: typeof T5_SMALL, embeddings: Tensor, buckets: Tensor, weights: Weights): Tensor {
  const { layers, width, heads } = size;
  const [tokens] = embeddings.shape;
  const head = width / heads;
  const table = weights.tensor("block.0.layer.0.SelfAttention.relative_attention_bias.weight");
  const bias = reshape(transpose(gather(table, buckets), [1, 0]), [heads, 1, tokens, tokens], embeddings);
  let x = embeddings;
  for (let layer = 0; layer < layers; layer++) {
    const [self, mlp] = [0, 1].map((part) => weights.within(`block.${layer}.layer.${part}`));
    const normed = (block: Weights): Tensor => rmsNorm(x, block.tensor("layer_norm.weight"), EPSILON);
    const projected = self.within("SelfAttention").linear(normed(self), "q", "k", "v");
    const [queries, keys, values] = split(projected, [width, width, width]);
    // T5 does not scale its scores, so this undoes the scaling in `attend`.
    x = add(x, self.linear(attend(mul(queries, Math.sqrt(head)), keys, values, head, bias), "SelfAttention.o"));
    x = add(x, mlp.linear(relu(mlp.linear(normed(mlp), "DenseReluDense.wi")), "DenseReluDense.wo"));
  }
  return rmsNorm(x, weights.tensor("final_layer_norm.weight"), EPSILON);
}
