import { type Dim, integers, operation, type Shape, type Tensor } from "./tensor.js";

function addDims(a: Dim, b: Dim): Dim {
  return typeof a === "number" && typeof b === "number" ? a + b : `${a}+${b}`;
}

/** The size of an axis as a one-element tensor, whether it is fixed or named. */
function sizeTensor(x: Tensor, axis: number): Tensor {
  const size = x.shape[axis];
  if (typeof size === "number") return integers([size]);
  return operation("Shape", [x], [1], { dtype: "int64", attributes: { start: axis, end: axis + 1 } });
}

/** `shape` as a tensor. Its named sizes are read from `x`; one that `x` lacks is left for Reshape to work out. */
function shapeTensor(shape: Shape, x: Tensor): Tensor {
  const sizes = shape.map((size) => {
    if (typeof size === "number") return integers([size]);
    return x.shape.includes(size) ? sizeTensor(x, x.shape.indexOf(size)) : integers([-1]);
  });
  return concat(sizes, 0);
}

/** Where `shape` has several named sizes, they are read from `like`. */
export function reshape(x: Tensor, shape: Shape, like: Tensor = x): Tensor {
  const named = shape.filter((size) => typeof size === "string").length;
  const target =
    named > 1 ? shapeTensor(shape, like) : integers(shape.map((size) => (typeof size === "number" ? size : -1)));
  return operation("Reshape", [x, target], shape, { dtype: x.dtype, backward: (g) => [reshape(g, x.shape, x)] });
}

export function transpose(x: Tensor, order: readonly number[]): Tensor {
  const inverse = order.map((_, axis) => order.indexOf(axis));
  const shape = order.map((axis) => x.shape[axis]);
  return operation("Transpose", [x], shape, {
    dtype: x.dtype,
    attributes: { perm: order },
    backward: (g) => [transpose(g, inverse)],
  });
}

export function concat(parts: readonly Tensor[], axis: number): Tensor {
  const shape = parts[0].shape.with(axis, parts.map((part) => part.shape[axis]).reduce(addDims));
  const backward = (g: Tensor): Tensor[] => {
    let end = integers([0]);
    return parts.map((part) => {
      const start = end;
      end = operation("Add", [start, sizeTensor(part, axis)], [1], { dtype: "int64" });
      return operation("Slice", [g, start, end, integers([axis])], part.shape);
    });
  };
  return operation("Concat", parts, shape, { dtype: parts[0].dtype, attributes: { axis }, backward });
}

/** Cuts pieces of the given sizes from the start of the last axis. */
export function split(x: Tensor, sizes: readonly number[]): Tensor[] {
  const axes = integers([-1]);
  let next = 0;
  return sizes.map((size) => {
    const start = next;
    next += size;
    const after = operation("Sub", [sizeTensor(x, x.shape.length - 1), integers([next])], [1], { dtype: "int64" });
    const padding = concat([integers([start]), after], 0);
    return operation("Slice", [x, integers([start]), integers([next]), axes], x.shape.with(-1, size), {
      backward: (g) => [operation("Pad", [g, padding, undefined, axes], x.shape)],
    });
  });
}

/** As many of the rows of `x` as `like` has. It has no gradient. */
export function firstRows(x: Tensor, like: Tensor): Tensor {
  return operation("Slice", [x, integers([0]), sizeTensor(like, 0)], x.shape.with(0, like.shape[0]));
}

/** Repeats `x` along its axes of size 1 until it has the shape of `like`. It has no gradient. */
export function expandLike(x: Tensor, like: Tensor): Tensor {
  const shape = operation("Shape", [like], [like.shape.length], { dtype: "int64" });
  return operation("Expand", [x, shape], like.shape, { dtype: x.dtype });
}

export function zerosLike(x: Tensor): Tensor {
  return operation("ConstantOfShape", [operation("Shape", [x], [x.shape.length], { dtype: "int64" })], x.shape);
}

/** The rows of `table` [rows, width] at `indices` [count]. */
export function gather(table: Tensor, indices: Tensor): Tensor {
  const backward = (g: Tensor): Tensor[] => {
    // ScatterND would be simpler, but it loses updates when indices repeat.
    const targets = expandLike(reshape(indices, [indices.shape[0], 1]), g);
    const attributes = { axis: 0, reduction: "add" };
    return [operation("ScatterElements", [zerosLike(table), targets, g], table.shape, { attributes })];
  };
  return operation("Gather", [table, indices], [indices.shape[0], table.shape[1]], { backward });
}
