import { type Dim, operation, sizeOf, type Tensor } from "./tensor.js";

// These work on [batch, channels, height, width], and have no gradient. A window has an odd side and is centred on
// its place, so a stride of 1 keeps the height and width.

function slide(type: string, inputs: readonly Tensor[], channels: Dim, window: number, stride: number): Tensor {
  const [batch, , ...sides] = inputs[0].shape;
  const shrunk = (side: Dim): Dim => (typeof side === "number" ? Math.ceil(side / stride) : `${side}/${stride}`);
  const pad = (window - 1) / 2;
  return operation(type, inputs, [batch, channels, ...(stride === 1 ? sides : sides.map(shrunk))], {
    attributes: { kernel_shape: [window, window], strides: [stride, stride], pads: [pad, pad, pad, pad] },
  });
}

/** `filters` are [outputs, channels, window, window] and `bias` is [outputs]. Beyond the edge lie zeros. */
export function convolve(x: Tensor, filters: Tensor, bias: Tensor, stride: number = 1): Tensor {
  return slide("Conv", [x, filters, bias], filters.shape[0], sizeOf(filters, -1), stride);
}

export function maxPool(x: Tensor, window: number, stride: number): Tensor {
  return slide("MaxPool", [x], x.shape[1], window, stride);
}
