import { expect, test } from "vitest";
import { progressOf, rateShare, secondsLeft } from "../../src/train/schedule.js";

test("the rate warms up, peaks once, and decays along a cosine to almost nothing", () => {
  expect([0.01, 0.04, 0.52, 1].map(rateShare)).toEqual([0.25, 1, 0.51, 0.02].map((share) => expect.closeTo(share, 6)));
});

test("whichever of steps and time is further along sets the progress", () => {
  const spent = { step: 10, seconds: 30, onceSeconds: 0 };
  expect(progressOf(spent, { steps: 100, seconds: Infinity })).toBe(0.1);
  expect(progressOf(spent, { steps: 100, seconds: 60 })).toBe(0.5);
  expect(progressOf(spent, { steps: Infinity, seconds: 20 })).toBe(1);
});

test("the time left counts the vision tower in the first epoch alone, and never passes the budget", () => {
  const spent = { step: 10, seconds: 30, onceSeconds: 20 };
  expect(secondsLeft(spent, { steps: 100, seconds: Infinity }, 25)).toBe(90 * 1 + 15 * 2);
  expect(secondsLeft(spent, { steps: Infinity, seconds: 50 }, 25)).toBe(20);
});
