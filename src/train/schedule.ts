import type { Checkpoint } from "./checkpoint.js";

const WARM_UP = 0.04;
/** The last steps still learn a little. */
const FLOOR = 0.02;

/** A run ends at whichever limit it meets first. Either may be infinite. */
export interface Budget {
  readonly steps: number;
  readonly seconds: number;
}

type Spent = Pick<Checkpoint, "step" | "seconds" | "onceSeconds">;

export function progressOf({ step, seconds }: Spent, budget: Budget): number {
  return Math.min(1, Math.max(step / budget.steps, seconds / budget.seconds));
}

/** The share of the peak learning rate: a straight warm-up, then a cosine decay. */
export function rateShare(progress: number): number {
  if (progress < WARM_UP) return Math.max(FLOOR, progress / WARM_UP);
  return FLOOR + ((1 - FLOOR) * (1 + Math.cos((Math.PI * (progress - WARM_UP)) / (1 - WARM_UP)))) / 2;
}

/** Only the first epoch pays for the work that is done once. */
export function secondsLeft({ step, seconds, onceSeconds }: Spent, budget: Budget, epochSteps: number): number {
  const firstVisitsLeft = Math.max(0, Math.min(epochSteps, budget.steps) - step);
  const bySteps = ((seconds - onceSeconds) * (budget.steps - step) + onceSeconds * firstVisitsLeft) / step;
  return Math.max(0, Math.min(bySteps, budget.seconds - seconds));
}
