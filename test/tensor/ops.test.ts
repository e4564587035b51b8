import { describe, expect, test } from "vitest";
import { Random } from "../../src/core/random.js";
import { add, div, exp, log, matmul, mul, sigmoid, sqrt, sub, sum, tanh } from "../../src/tensor/arithmetic.js";
import { attend, attendInBatches, flashAttend, rotary } from "../../src/tensor/attention.js";
import { frozenProduct } from "../../src/tensor/frozen.js";
import { gradients } from "../../src/tensor/gradients.js";
import { gelu, layerNorm, logSoftmax, pick, relu, rmsNorm, silu, softmax, softplus } from "../../src/tensor/layers.js";
import { compile } from "../../src/tensor/runtime.js";
import { concat, gather, reshape, split, transpose } from "../../src/tensor/shaping.js";
import { constant, elementCount, input } from "../../src/tensor/tensor.js";
import { device } from "./device.js";

const SIZES = { n: 3, m: 2, "m*n": 6, "m*m": 4 };
const random = new Random(7);
const noise = (dims) => {
  const shape = dims.map((size) => SIZES[size] ?? size);
  return { data: Float32Array.from({ length: elementCount(shape) }, () => random.normal()), shape };
};
const indices = (...values) => constant({ data: Int32Array.from(values), shape: [values.length] });
const positions = constant({ data: BigInt64Array.of(0n, 5n, 2n), shape: [1, 3] });
const frozen = (outputs, inputs) => {
  const { data } = noise([outputs, inputs]);
  return { name: "w", outputs, inputs, read: () => data.slice() };
};
const positive = (x) => add(mul(x, x), 1);

async function evaluate(outputs, feeds = {}) {
  const program = await compile(outputs, { threads: 1, device });
  return program.run(feeds).finally(() => program.close());
}

// biome-ignore format: one op a line
const OPS = [
  ["add, broadcasting a vector", add, [["n", 4], [4]]],
  ["sub, broadcasting both ways", sub, [["n", 1], [1, 4]]],
  ["mul, broadcasting a batch", mul, [[2, "n", 4], ["n", 1]]],
  ["div", (a, b) => div(a, positive(b)), [["n", 4], [4]]],
  ["exp", exp, [["n", 2]]],
  ["log", (x) => log(positive(x)), [["n", 2]]],
  ["sqrt", (x) => sqrt(positive(x)), [["n", 2]]],
  ["tanh", tanh, [["n", 2]]],
  ["sigmoid", sigmoid, [["n", 2]]],
  ["silu", silu, [["n", 4]]],
  ["relu", relu, [["n", 4]]],
  ["softplus", softplus, [["n", 4]]],
  ["gelu", gelu, [["n", 4]]],
  ["sum", (x) => sum(x, [0, -1]), [["n", 2, 3]]],
  ["matmul", matmul, [["n", 4], [4, 2]]],
  ["matmul, broadcasting a batch", matmul, [[2, 2, "n", 2], [2, 1, 2, "m"]]],
  ["reshape", (x) => reshape(x, ["n", "m", 2, 2]), [["n", "m", 4]]],
  ["transpose", (x) => transpose(x, [1, 2, 0]), [["n", 2, 4]]],
  ["concat", (a, b) => concat([a, b, a], 0), [["n", 2], ["m", 2]]],
  ["split", (x) => mul(...split(x, [1, 2, 2]).slice(1)), [["n", 5]]],
  ["gather, with repeated rows", (x) => gather(x, indices(2, 0, 2, 2)), [["n", 2]]],
  ["softmax", softmax, [["n", 4]]],
  ["logSoftmax", logSoftmax, [["n", 4]]],
  ["pick", (x) => pick(x, indices(1, 3, 1)), [[3, 4]]],
  ["rmsNorm", (x, gain) => rmsNorm(x, gain, 1e-5), [["n", 6], [6]]],
  ["layerNorm", (x, gain, bias) => layerNorm(x, gain, bias, 1e-5), [["n", 6], [6], [6]]],
  ["rotary", rotary(positions, 4, 100, 8), [[3, 8]]],
  ["attend, with grouped heads and a mask", (q, k, v, mask) => attend(q, k, v, 2, mask), [["n", 8], ["m", 4], ["m", 4], ["n", "m"]]],
  ["attendInBatches", (q, k, v, mask) => attendInBatches(q, k, v, 2, mask), [["m*n", 4], ["m*m", 4], ["m*m", 4], ["m", 1, "n", 2]]],
  ["split, of a named size", (x) => split(x, [2])[0], [[2, "n"]]],
  ["frozenProduct", (x) => frozenProduct(x, frozen(3, 4), "float32"), [["n", 4]]],
];

describe("gradients", () => {
  test.each(OPS)("%s agrees with finite differences", async (_, op, shapes) => {
    const inputs = shapes.map((shape, i) => input(`x${i}`, shape));
    const feeds = Object.fromEntries(shapes.map((shape, i) => [`x${i}`, noise(shape)]));
    const y = op(...inputs);
    // Random weights, so that a gradient in the wrong place cannot cancel out.
    feeds.weights = noise((await evaluate({ y }, feeds)).y.shape);
    const loss = sum(mul(y, input("weights", y.shape)));
    const traced = await evaluate(Object.fromEntries(gradients(loss, inputs).map((g, i) => [`g${i}`, g])), feeds);

    const program = await compile({ loss }, { threads: 1, device });
    for (const i of shapes.keys()) {
      const { data, shape } = feeds[`x${i}`];
      expect(traced[`g${i}`].shape).toEqual(shape);
      for (const [at, value] of data.entries()) {
        const lossAt = async (x) =>
          (await program.run({ ...feeds, [`x${i}`]: { data: data.with(at, x), shape } })).loss.data[0];
        const slope = ((await lossAt(value + 0.01)) - (await lossAt(value - 0.01))) / 0.02;
        expect(traced[`g${i}`].data[at]).toBeCloseTo(slope, 2);
      }
    }
    await program.close();
  });

  test("a parameter that the loss does not use gets zeros", async () => {
    const [used, unused] = [input("used", [2]), input("unused", [2])];
    const [g] = gradients(sum(used), [unused]);
    expect([...(await evaluate({ g }, { unused: noise([2]) })).g.data]).toEqual([0, 0]);
  });

  test("an op without a gradient is refused while tracing", () => {
    const x = input("x", [3, 4]);
    expect(() => gradients(sum(flashAttend(x, x, x, 2)), [x])).toThrow("MultiHeadAttention has no gradient");
  });
});

describe("kernels", () => {
  test("shapes that do not fit are refused while tracing", () => {
    expect(() => add(input("a", ["n", 4]), input("b", ["m", 4]))).toThrow("do not broadcast");
    expect(() => matmul(input("a", [2, 3]), input("b", [2, 3]))).toThrow("do not multiply");
  });

  test("flash attention equals plain attention", async () => {
    const [q, k, v] = [0, 1, 2].map(() => constant(noise([5, 8])));
    const { flash, plain } = await evaluate({ flash: flashAttend(q, k, v, 4), plain: attend(q, k, v, 4) });
    expect([...flash.data]).toEqual([...plain.data].map((value) => expect.closeTo(value, 4)));
  });

  test.each([
    ["float32", 1e-5],
    ["blocks", 0.03],
    ["rotated", 0.03],
    ["rowwise", 0.03],
  ])("the %s product is close in every row, however the rows differ in size", async (kernel, tolerance) => {
    const [matrix, x] = [frozen(32, 128), noise([4, 128])];
    x.data.set(x.data.map((value, i) => value * [1, 1000, 0.001, 0][Math.floor(i / 128)]));
    x.data[5] = 40;
    const { y } = await evaluate({ y: frozenProduct(input("x", ["n", 128]), matrix, kernel) }, { x });
    const weights = matrix.read();
    for (let row = 0; row < 4; row++) {
      const values = x.data.subarray(row * 128, (row + 1) * 128);
      const exact = Array.from({ length: 32 }, (_, out) =>
        values.reduce((total, v, i) => total + v * weights[out * 128 + i], 0),
      );
      const error = Math.hypot(...exact.map((value, out) => value - y.data[row * 32 + out]));
      expect(error).toBeLessThanOrEqual(tolerance * Math.hypot(...exact));
    }
  });
});
