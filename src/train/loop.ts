import { CutlineError } from "../core/errors.js";
import { Random } from "../core/random.js";
import { accumulate, adamW, jointLength, zeroed } from "../tensor/adamw.js";
import type { Checkpoint } from "./checkpoint.js";
import type { Example, Examples } from "./examples.js";
import type { Learner } from "./learner.js";
import type { TrainOptions, TrainStep } from "./options.js";
import { type Budget, progressOf, rateShare, secondsLeft } from "./schedule.js";

const CLIP = 1;
const SAVE_EVERY_MS = 30_000;
const MOST_EVALUATIONS = 5;
/** A run is evaluated no more often than once in this many visits to images, or evaluating would cost more than learning. */
const VISITS_AN_EVALUATION = 100;
const SAMPLES = 2;
/** Independent streams of random numbers. */
const STREAM = { order: 1, lessons: 2, dev: 3 };

export interface Run extends Pick<TrainOptions, "signal" | "onStep"> {
  readonly learner: Learner;
  readonly examples: Examples;
  readonly budget: Budget;
  readonly batch: number;
  readonly rate: number;
  readonly seed: number;
  save(): Promise<void>;
}

/** The examples of the `visit`th visit on, each epoch in an order of its own. */
function* visits(examples: readonly Example[], seed: number, visit: number): Generator<Example, never> {
  for (let epoch = Math.floor(visit / examples.length), skip = visit % examples.length; ; epoch++, skip = 0) {
    yield* new Random(seed, STREAM.order, epoch).shuffled(examples).slice(skip);
  }
}

/** Measures the dev loss of the present weights, unless the state has it already. */
async function devLoss({ learner, examples, signal }: Run, state: Checkpoint): Promise<number | undefined> {
  if (examples.dev.length > 0 && state.devLosses.at(-1)?.[0] !== state.step) {
    let [total, tokens] = [0, 0];
    for (const [index, example] of examples.dev.entries()) {
      signal?.throwIfAborted();
      const loss = await learner.loss(example, new Random(STREAM.dev, index));
      total += loss.total;
      tokens += loss.tokens;
    }
    state.devLosses.push([state.step, total / tokens]);
  }
  return state.devLosses.at(-1)?.[1];
}

async function evaluate(run: Run, state: Checkpoint): Promise<Pick<TrainStep, "devLoss" | "samples">> {
  const loss = await devLoss(run, state);
  const samples = [];
  for (const example of [...run.examples.dev, ...run.examples.train.slice(0, SAMPLES)].slice(0, SAMPLES)) {
    samples.push({ file: example.file, text: await run.learner.caption(example) });
  }
  return { devLoss: loss, samples };
}

/** One update. `state` changes only once the gradients are in hand, so it can be saved whenever this throws. */
async function learn(run: Run, state: Checkpoint, batch: readonly Example[]): Promise<number> {
  const { learner, budget } = run;
  const gradients = zeroed(learner.parameters);
  let [total, tokens] = [0, 0];
  for (const [index, example] of batch.entries()) {
    run.signal?.throwIfAborted();
    const start = performance.now();
    await learner.prepare(example);
    state.onceSeconds += (performance.now() - start) / 1000;
    const result = await learner.gradients(example, new Random(run.seed, STREAM.lessons, state.step, index));
    accumulate(gradients, result.gradients);
    total += result.total;
    tokens += result.tokens;
  }
  if (!Number.isFinite(total + jointLength(gradients))) {
    throw new CutlineError(
      "invalid_argument",
      `Training diverged at step ${state.step + 1}. Start again with a lower rate`,
    );
  }
  const rate = run.rate * rateShare(progressOf({ ...state, step: state.step + 0.5 }, budget));
  state.step++;
  const update = {
    step: state.step,
    rateOf: (name: string): number => rate * learner.rateFactor(name),
    scale: 1 / tokens,
    clip: CLIP,
  };
  adamW(learner.parameters, gradients, state.moments, update);
  state.losses.push([state.step, Number((total / tokens).toFixed(4))]);
  return total / tokens;
}

/** Trains until the budget is spent, changing `state` in place and saving it along the way. */
export async function runLoop(run: Run, state: Checkpoint): Promise<void> {
  const { examples, budget, batch } = run;
  const upcoming = visits(examples.train, run.seed, state.step * batch);
  // A run that was stopped during its last evaluation has no step left to take, and only this to do.
  if (state.step === 0 || progressOf(state, budget) === 1) await devLoss(run, state);
  const [started, earlier] = [performance.now(), state.seconds];
  let savedAt = started;
  let evaluated = { step: state.step, part: Math.floor(progressOf(state, budget) * MOST_EVALUATIONS) };
  try {
    for (let progress = progressOf(state, budget); progress < 1; ) {
      const loss = await learn(
        run,
        state,
        Array.from({ length: batch }, () => upcoming.next().value),
      );
      state.seconds = earlier + (performance.now() - started) / 1000;
      progress = progressOf(state, budget);
      const part = Math.floor(progress * MOST_EVALUATIONS);
      const due =
        progress === 1 || (part > evaluated.part && (state.step - evaluated.step) * batch >= VISITS_AN_EVALUATION);
      if (due) evaluated = { step: state.step, part };
      if (state.step === 1 || performance.now() - savedAt >= SAVE_EVERY_MS) {
        await run.save();
        savedAt = performance.now();
      }
      const evaluation = due ? await evaluate(run, state) : {};
      const left = secondsLeft(state, budget, examples.train.length / batch);
      run.onStep?.({ step: state.step, progress, loss, secondsLeft: left, ...evaluation });
    }
  } catch (error) {
    if (run.signal?.aborted && state.step > 0) await run.save();
    throw error;
  }
}
