import { add, flip, matmul } from "../tensor/arithmetic.js";
import { attend, flashAttend } from "../tensor/attention.js";
import type { Device } from "../tensor/device.js";
import { gelu, layerNorm } from "../tensor/layers.js";
import { gather, reshape, split, transpose, zerosLike } from "../tensor/shaping.js";
import { constant, sizeOf, type Tensor } from "../tensor/tensor.js";
import type { Weights } from "./weights.js";

export interface SiglipSize {
  readonly layers: number;
  /** The side of a patch, in pixels. */
  readonly patch: number;
  /** The width of one attention head. */
  readonly head: number;
}

export const SIGLIP_BASE: SiglipSize = { layers: 12, patch: 16, head: 64 };

function norm(x: Tensor, weights: Weights): Tensor {
  return layerNorm(x, weights.tensor("weight"), weights.tensor("bias"), 1e-6);
}

function withMlp(x: Tensor, weights: Weights, normName: string): Tensor {
  const hidden = gelu(weights.linear(norm(x, weights.within(normName)), "mlp.fc1"));
  return add(x, weights.linear(hidden, "mlp.fc2"));
}

function encoderLayer(x: Tensor, weights: Weights, head: number, mix: typeof flashAttend): Tensor {
  const normed = norm(x, weights.within("layer_norm1"));
  const [queries, keys, values] = ["q", "k", "v"].map((part) => weights.linear(normed, `self_attn.${part}_proj`));
  const attended = add(x, weights.linear(mix(queries, keys, values, head), "self_attn.out_proj"));
  return withMlp(attended, weights, "layer_norm2");
}

/**
 * The position embeddings for a grid of `side` × `side` patches. A smaller grid than the publisher's takes the nearest of
 * them, corner to corner, which keeps the features closer to the full size's than interpolating does.
 */
function positionsOf(table: Tensor, side: number): Tensor {
  const trained = Math.sqrt(sizeOf(table, 0));
  if (side === trained) return table;
  const nearest = (at: number): number => Math.round((at * (trained - 1)) / (side - 1));
  const data = new Int32Array(side * side).map(
    (_, at) => nearest(Math.floor(at / side)) * trained + nearest(at % side),
  );
  return gather(table, constant({ data, shape: [data.length] }));
}

function embedPatches(pixels: Tensor, weights: Weights, patch: number): Tensor {
  const side = sizeOf(pixels, 0) / patch;
  const grid = transpose(reshape(pixels, [side, patch, side, patch, 3]), [0, 2, 4, 1, 3]);
  const patches = reshape(grid, [side * side, 3 * patch * patch]);
  return add(
    weights.linear(patches, "patch_embedding"),
    positionsOf(weights.tensor("position_embedding.weight"), side),
  );
}

/** The vision transformer: `pixels` [size, size, 3], from -1 to 1, to features [patches, width]. */
export function siglip({ layers, patch, head }: SiglipSize, pixels: Tensor, weights: Weights, device?: Device): Tensor {
  // WebGPU's fused attention is off by as much as 5% on Mesa's driver, and its plain operations are exact.
  const mix = device === "webgpu" ? attend : flashAttend;
  let x = embedPatches(pixels, weights.within("embeddings"), patch);
  for (let layer = 0; layer < layers; layer++)
    x = encoderLayer(x, weights.within(`encoder.layers.${layer}`), head, mix);
  return norm(x, weights.within("post_layernorm"));
}

/** The text transformer, on token embeddings [tokens, width]. The last row of its result stands for the text. */
export function siglipText({ layers, head }: SiglipSize, tokens: Tensor, weights: Weights): Tensor {
  let x = add(tokens, weights.tensor("embeddings.position_embedding.weight"));
  for (let layer = 0; layer < layers; layer++)
    x = encoderLayer(x, weights.within(`encoder.layers.${layer}`), head, flashAttend);
  return weights.linear(norm(x, weights.within("final_layer_norm")), "head");
}

/**
 * SigLIP's attention pooling of `patches`, once for each row of `mask` [regions, patches], which is added to the
 * scores. A row of zeros gives the model's own embedding of the whole image.
 */
export function poolRegions({ head }: SiglipSize, patches: Tensor, mask: Tensor, weights: Weights): Tensor {
  const width = sizeOf(patches, 1);
  const [matrices, biases] = [
    flip(weights.tensor("attention.in_proj_weight")),
    weights.tensor("attention.in_proj_bias"),
  ].map((whole) => split(whole, [width, width, width]));
  const probe = reshape(weights.tensor("probe"), [1, width]);
  const [query, keys, values] = [probe, patches, patches].map((x, part) =>
    add(matmul(x, matrices[part]), biases[part]),
  );
  const queries = add(query, zerosLike(split(mask, [1])[0]));
  return withMlp(weights.linear(attend(queries, keys, values, head, mask), "attention.out_proj"), weights, "layernorm");
}

/** SmolVLM's pixel shuffle: each square of `factor` × `factor` patches becomes one wide token. */
export function mergePatches(features: Tensor, factor: number): Tensor {
  const [side, width] = [Math.sqrt(sizeOf(features, 0)) / factor, sizeOf(features, 1)];
  const squares = transpose(reshape(features, [side, factor, side, factor * width]), [0, 2, 1, 3]);
  return reshape(squares, [side * side, factor * factor * width]);
}
