import { expandLike, reshape, transpose } from "./shaping.js";
import { type Dim, integers, operation, type Shape, scalar, type Tensor } from "./tensor.js";

type Operand = Tensor | number;

function broadcast(a: Shape, b: Shape): Shape {
  const rank = Math.max(a.length, b.length);
  return Array.from({ length: rank }, (_, axis): Dim => {
    const [left, right] = [a[axis - rank + a.length] ?? 1, b[axis - rank + b.length] ?? 1];
    if (left !== right && left !== 1 && right !== 1) throw new Error(`Shapes [${a}] and [${b}] do not broadcast`);
    return left === 1 ? right : left;
  });
}

/** Sums a gradient over the axes along which `x` was broadcast. */
function unbroadcast(g: Tensor, x: Tensor): Tensor {
  const added = g.shape.length - x.shape.length;
  const axes = g.shape.flatMap((size, axis) => (size !== (x.shape[axis - added] ?? 1) ? [axis] : []));
  const summed = axes.length > 0 ? sum(g, axes) : g;
  return added > 0 ? reshape(summed, x.shape) : summed;
}

type Partials = (g: Tensor, a: Tensor, b: Tensor, y: Tensor) => [Tensor, Tensor];

function binary(type: string, partials: Partials): (a: Operand, b: Operand) => Tensor {
  return (left: Operand, right: Operand): Tensor => {
    const [a, b] = [left, right].map((x) => (typeof x === "number" ? scalar(x) : x));
    return operation(type, [a, b], broadcast(a.shape, b.shape), {
      backward: (g, y) => partials(g, a, b, y).map((partial, index) => unbroadcast(partial, [a, b][index])),
    });
  };
}

function unary(type: string, derivative: (g: Tensor, y: Tensor, x: Tensor) => Tensor): (x: Tensor) => Tensor {
  return (x: Tensor): Tensor => operation(type, [x], x.shape, { backward: (g, y) => [derivative(g, y, x)] });
}

type Binary = ReturnType<typeof binary>;
type Unary = ReturnType<typeof unary>;

export const add: Binary = binary("Add", (g) => [g, g]);
export const sub: Binary = binary("Sub", (g) => [g, mul(g, -1)]);
export const mul: Binary = binary("Mul", (g, a, b) => [mul(g, b), mul(g, a)]);
export const div: Binary = binary("Div", (g, _, b, y) => [div(g, b), mul(div(mul(g, y), b), -1)]);

export const exp: Unary = unary("Exp", (g, y) => mul(g, y));
export const log: Unary = unary("Log", (g, _, x) => div(g, x));
export const sqrt: Unary = unary("Sqrt", (g, y) => div(mul(g, 0.5), y));
export const tanh: Unary = unary("Tanh", (g, y) => mul(g, sub(1, mul(y, y))));
export const sigmoid: Unary = unary("Sigmoid", (g, y) => mul(g, mul(y, sub(1, y))));

/** Sums over `axes`, which stay with size 1. A negative axis counts from the end. */
export function sum(x: Tensor, axes: readonly number[] = x.shape.map((_, axis) => axis)): Tensor {
  const shape = axes.reduce((kept: Shape, axis) => kept.with(axis, 1), x.shape);
  return operation("ReduceSum", [x, integers(axes)], shape, { backward: (g) => [expandLike(g, x)] });
}

/** Swaps the last two axes. ONNX Runtime folds this into a neighbouring matrix product. */
export function flip(x: Tensor): Tensor {
  const axes = x.shape.map((_, axis) => axis);
  return transpose(x, [...axes.slice(0, -2), ...axes.slice(-2).reverse()]);
}

/** [..., rows, inner] times [..., inner, columns]; the leading axes broadcast. */
export function matmul(a: Tensor, b: Tensor): Tensor {
  if (a.shape.at(-1) !== b.shape.at(-2)) throw new Error(`Shapes [${a.shape}] and [${b.shape}] do not multiply`);
  const batch = broadcast(a.shape.slice(0, -2), b.shape.slice(0, -2));
  return operation("MatMul", [a, b], [...batch, ...a.shape.slice(-2, -1), ...b.shape.slice(-1)], {
    backward: (g) => [unbroadcast(matmul(g, flip(b)), a), unbroadcast(matmul(flip(a), g), b)],
  });
}
