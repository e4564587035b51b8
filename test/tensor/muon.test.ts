import { expect, test } from "vitest";
import { zeroed } from "../../src/tensor/adamw.js";
import { muon } from "../../src/tensor/muon.js";

test.each([
  [[2, 3], [100, 0, 0, 0, -3, 0], 4],
  [[3, 2], [100, 0, 0, -3, 0, 0], 3],
])("a %j matrix moves about as far in a weak direction as in a strong one", async (shape, values, weak) => {
  const gradients = {
    matrix: { data: Float32Array.from(values), shape },
    bias: { data: Float32Array.of(5), shape: [1] },
  };
  const parameters = zeroed(gradients);
  const moments = { first: zeroed(parameters), second: zeroed(parameters) };
  const optimiser = await muon({ matrix: parameters.matrix }, { threads: 1 });
  await optimiser.step(parameters, gradients, moments, { step: 1, rateOf: () => 0.1, scale: 1, decay: 0 });
  await optimiser.close();

  const { data } = parameters.matrix;
  expect(data.map(Math.sign).map(Math.abs)).toEqual(Float32Array.from(values, (value) => Number(value !== 0)));
  expect(data[0]).toBeLessThan(0);
  expect(data[weak] / -data[0]).toBeGreaterThan(0.55);
  expect(data[weak] / -data[0]).toBeLessThan(1.8);
  expect(parameters.bias.data[0]).toBeCloseTo(-0.1);
});
