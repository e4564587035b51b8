import { add, div, mul, sqrt, sub } from "../tensor/arithmetic.js";
import { convolve, maxPool } from "../tensor/convolution.js";
import { relu } from "../tensor/layers.js";
import { reshape } from "../tensor/shaping.js";
import type { Tensor } from "../tensor/tensor.js";
import type { Weights } from "./weights.js";

/** The blocks in each stage. */
const STAGES = [3, 4, 6, 3];

/** Pixels along the side of one cell of the features. */
export const RESNET_STRIDE = 32;

/** A convolution with its frozen batch norm folded in. The runtime works the folding out once, as it loads the graph. */
function normedConvolution(x: Tensor, weights: Weights, name: string, normName: string, stride: number = 1): Tensor {
  const norm = weights.within(normName);
  const gain = div(norm.tensor("weight"), sqrt(add(norm.tensor("running_var"), 1e-5)));
  const filters = mul(weights.tensor(`${name}.weight`), reshape(gain, [...gain.shape, 1, 1, 1]));
  return convolve(x, filters, sub(norm.tensor("bias"), mul(norm.tensor("running_mean"), gain)), stride);
}

function residual(x: Tensor, weights: Weights, stride: number): Tensor {
  const narrow = relu(normedConvolution(x, weights, "conv1", "bn1"));
  const mixed = relu(normedConvolution(narrow, weights, "conv2", "bn2", stride));
  return normedConvolution(mixed, weights, "conv3", "bn3");
}

function stage(x: Tensor, weights: Weights, blocks: number, stride: number): Tensor {
  const shortcut = normedConvolution(x, weights, "0.downsample.0", "0.downsample.1", stride);
  let y = relu(add(residual(x, weights.within("0"), stride), shortcut));
  for (let block = 1; block < blocks; block++) y = relu(add(residual(y, weights.within(`${block}`), 1), y));
  return y;
}

/** ResNet-50 without its head: `pixels` [1, 3, height, width] to [1, 2048, height / 32, width / 32], rounded up. */
export function resnet50(pixels: Tensor, weights: Weights): Tensor {
  const stem = maxPool(relu(normedConvolution(pixels, weights, "conv1", "bn1", 2)), 3, 2);
  return STAGES.reduce((x, blocks, at) => stage(x, weights.within(`layer${at + 1}`), blocks, at === 0 ? 1 : 2), stem);
}
