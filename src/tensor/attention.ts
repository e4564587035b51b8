import { add, flip, matmul, mul } from "./arithmetic.js";
import { softmax } from "./layers.js";
import { reshape, transpose } from "./shaping.js";
import { constant, operation, sizeOf, type Tensor } from "./tensor.js";

/** [tokens, groups × members × size] to [groups, members, tokens, size]. */
function splitHeads(x: Tensor, groups: number, size: number): Tensor {
  return transpose(reshape(x, [x.shape[0], groups, sizeOf(x, 1) / groups / size, size]), [1, 2, 0, 3]);
}

/**
 * Scaled dot-product attention of `queries` [tokens, width] over `keys` and `values` [slots, narrow], in heads of
 * `headSize`. Where `narrow` is less than `width`, query heads share key heads in groups. `mask` [tokens, slots] is
 * added to the scores.
 */
export function attend(queries: Tensor, keys: Tensor, values: Tensor, headSize: number, mask?: Tensor): Tensor {
  const groups = sizeOf(keys, 1) / headSize;
  const [q, k, v] = [mul(queries, headSize ** -0.5), keys, values].map((x) => splitHeads(x, groups, headSize));
  const scores = matmul(q, flip(k)); // [groups, members, tokens, slots]
  const mixed = matmul(softmax(mask ? add(scores, mask) : scores), v);
  return reshape(transpose(mixed, [2, 0, 1, 3]), queries.shape);
}

/**
 * `attend` within each of a batch of sequences of one length, which lie end to end: `queries` are
 * [batch × tokens, width], `keys` and `values` [batch × slots, width], and `mask` [batch, 1, tokens, slots].
 */
export function attendInBatches(queries: Tensor, keys: Tensor, values: Tensor, heads: number, mask: Tensor): Tensor {
  const [batch, , tokens, slots] = mask.shape;
  const size = sizeOf(queries, 1) / heads;
  const [q, k, v] = [mul(queries, size ** -0.5), keys, values].map((x, part) =>
    transpose(reshape(x, [batch, part === 0 ? tokens : slots, heads, size], mask), [0, 2, 1, 3]),
  );
  const mixed = matmul(softmax(add(matmul(q, flip(k)), mask)), v); // [batch, heads, tokens, size]
  return reshape(transpose(mixed, [0, 2, 1, 3]), queries.shape);
}

/** Unmasked `attend` with equal widths, on a kernel that never holds all the scores in memory. It has no gradient. */
export function flashAttend(queries: Tensor, keys: Tensor, values: Tensor, headSize: number): Tensor {
  const batched = [queries, keys, values].map((x) => reshape(x, [1, ...x.shape]));
  const attributes = { num_heads: sizeOf(queries, 1) / headSize };
  const mixed = operation("com.microsoft:MultiHeadAttention", batched, batched[0].shape, { attributes });
  return reshape(mixed, queries.shape);
}

/** Turns the heads of [tokens, width] by each token's place in `positions` [1, tokens] (RoPE, in split halves). */
export function rotary(positions: Tensor, headSize: number, base: number, limit: number): (x: Tensor) => Tensor {
  const half = headSize / 2;
  const angles = new Float32Array(limit * half);
  for (let pair = 0; pair < half; pair++) {
    const frequency = base ** (-pair / half);
    for (let place = 0; place < limit; place++) angles[place * half + pair] = place * frequency;
  }
  const table = (wave: (angle: number) => number): Tensor => constant({ data: angles.map(wave), shape: [limit, half] });
  const [cos, sin] = [table(Math.cos), table(Math.sin)];
  const reverse = mul(sin, -1);
  const turn = (x: Tensor, sine: Tensor): Tensor =>
    operation("com.microsoft:RotaryEmbedding", [x, positions, cos, sine], x.shape, {
      backward: (g) => [turn(g, reverse)],
    });
  return (x: Tensor): Tensor => reshape(turn(reshape(x, [1, ...x.shape]), sin), x.shape);
}
