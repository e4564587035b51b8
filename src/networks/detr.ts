import { add, flip, sigmoid } from "../tensor/arithmetic.js";
import { attend } from "../tensor/attention.js";
import { layerNorm, relu } from "../tensor/layers.js";
import { reshape, zerosLike } from "../tensor/shaping.js";
import { sizeOf, type Tensor, type Values } from "../tensor/tensor.js";
import { RESNET_STRIDE, resnet50 } from "./resnet.js";
import type { Weights } from "./weights.js";

const LAYERS = 6;
const HEAD = 32;
export const DETR_WIDTH = 256;

/** Rows [count, width] and where each is. Places steer attention in every layer, and never enter the values. */
interface Placed {
  readonly rows: Tensor;
  readonly places: Tensor;
}

function norm(x: Tensor, weights: Weights): Tensor {
  return layerNorm(x, weights.tensor("weight"), weights.tensor("bias"), 1e-5);
}

function withAttention(x: Placed, source: Placed, weights: Weights, name: string): Placed {
  const queries = weights.linear(add(x.rows, x.places), `${name}.q_proj`);
  const keys = weights.linear(add(source.rows, source.places), `${name}.k_proj`);
  const values = weights.linear(source.rows, `${name}.v_proj`);
  const attended = weights.linear(attend(queries, keys, values, HEAD), `${name}.out_proj`);
  return { ...x, rows: norm(add(x.rows, attended), weights.within(`${name}_layer_norm`)) };
}

function withMlp(x: Placed, weights: Weights): Placed {
  const change = weights.linear(relu(weights.linear(x.rows, "fc1")), "fc2");
  return { ...x, rows: norm(add(x.rows, change), weights.within("final_layer_norm")) };
}

function encode(pixels: Tensor, places: Tensor, weights: Weights): Placed {
  const features = resnet50(pixels, weights.within("backbone.conv_encoder.model"));
  const cells = flip(reshape(features, [sizeOf(features, 1), places.shape[0]]));
  let image = { rows: weights.linear(cells, "input_projection"), places };
  for (let at = 0; at < LAYERS; at++) {
    const layer = weights.within(`encoder.layers.${at}`);
    image = withMlp(withAttention(image, image, layer, "self_attn"), layer);
  }
  return image;
}

function decode(image: Placed, weights: Weights): Tensor {
  const places = weights.tensor("query_position_embeddings.weight");
  let objects = { rows: zerosLike(places), places };
  for (let at = 0; at < LAYERS; at++) {
    const layer = weights.within(`decoder.layers.${at}`);
    objects = withAttention(objects, objects, layer, "self_attn");
    objects = withMlp(withAttention(objects, image, layer, "encoder_attn"), layer);
  }
  return norm(objects.rows, weights.within("decoder.layernorm"));
}

/**
 * DETR (Carion et al. 2020), on `pixels` [1, 3, height, width] and their `cellPlaces`. Each of 100 queries gives
 * `logits` over the categories and then "no object", and in `boxes` a centre, a width and a height, as shares.
 */
export function detr(pixels: Tensor, places: Tensor, weights: Weights): Record<"logits" | "boxes", Tensor> {
  const body = weights.within("model");
  const objects = decode(encode(pixels, places, body), body);
  const head = weights.within("bbox_predictor.layers");
  const hidden = relu(head.linear(relu(head.linear(objects, "0")), "1"));
  return { logits: weights.linear(objects, "class_labels_classifier"), boxes: sigmoid(head.linear(hidden, "2")) };
}

/** The sine embedding [cells, width] for an image of this many pixels: waves of a cell's row, then of its column. */
export function cellPlaces(height: number, width: number): Values {
  const [rows, columns] = [height, width].map((side) => {
    const count = Math.ceil(side / RESNET_STRIDE);
    return Array.from({ length: count }, (_, at) => waves((2 * Math.PI * (at + 1)) / (count + 1e-6)));
  });
  const cells = rows.flatMap((row) => columns.map((column) => [...row, ...column]));
  return { data: Float32Array.from(cells.flat()), shape: [cells.length, DETR_WIDTH] };
}

function waves(angle: number): number[] {
  const pairs = DETR_WIDTH / 4;
  const phases = Array.from({ length: pairs }, (_, pair) => angle / 10_000 ** (pair / pairs));
  return phases.flatMap((phase) => [Math.sin(phase), Math.cos(phase)]);
}
