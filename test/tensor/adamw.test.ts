import { expect, test } from "vitest";
import { adamW, jointLength, zeroed } from "../../src/tensor/adamw.js";

const tensors = (...values) => ({ w: { data: Float32Array.from(values), shape: [values.length] } });

// From torch.optim.AdamW(lr=0.1, betas=(0.9, 0.99), weight_decay=0.01) after clip_grad_norm_(1).
test("three steps, the second of them clipped, land where PyTorch's do", () => {
  const parameters = tensors(1, -2);
  const moments = { first: zeroed(parameters), second: zeroed(parameters) };
  for (const [index, gradient] of [tensors(0.2, -0.4), tensors(6, 8), tensors(-1, 0.1)].entries()) {
    const scale = Math.min(0.5, 1 / jointLength(gradient));
    adamW(parameters, gradient, moments, { step: index + 1, rateOf: () => 0.1, scale, decay: 0.01 });
  }
  expect([...parameters.w.data]).toEqual([expect.closeTo(0.803252, 5), expect.closeTo(-1.99704, 5)]);
});
