import type { TrainOptions, TrainResult } from "./options.js";

/** Trains a model on a data set's images and captions, and writes a model folder. */
export async function train(data: string, options: TrainOptions): Promise<TrainResult> {
  // Loaded here, so that a program which only captions pays nothing for training.
  const { runTraining } = await import("./run.js");
  return runTraining(data, options);
}
