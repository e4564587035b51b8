import { z } from "zod";
import { COLUMN_CHOICE, type ColumnChoice } from "../datasets/column-choice.js";
import type { EngineOptions } from "../models/engine.js";
import { MAX_RANK } from "../models/folder.js";
import { ENGINE_FIELDS } from "../models/load-options.js";

export interface TrainOptions extends EngineOptions {
  /** The model folder to write. A run that was stopped goes on from the checkpoint in it. */
  out: string;
  /** Where the adapter starts: `"base"` (the default) for nothing, `"default"`, or a model folder. */
  from?: string;
  /** The folder that the data's file names are relative to. */
  images?: string;
  /** A split's name, or a file that lists image names. The default is the training split, where there are splits. */
  split?: string;
  columns?: ColumnChoice;
  /** A data set for the dev loss. The default is the data's dev split, or else a few images held out. */
  dev?: string;
  /** Leave out images that are missing or broken, instead of refusing to start. */
  skipBad?: boolean;
  /** Passes over the data. The default is 3, unless `minutes` is given. */
  epochs?: number;
  /** Fits the schedule to this much time. With `epochs` too, whichever comes first ends it. */
  minutes?: number;
  /** Images in a step. The default is 3. */
  batch?: number;
  /** The peak learning rate. The default is 0.0015 for a new adapter, and 0.0006 with `from`. */
  rate?: number;
  /** The rank of a new adapter. The default is 16. */
  rank?: number;
  /** The default is 0. */
  seed?: number;
  /** Called after every step. */
  onStep?: (step: TrainStep) => void;
}

export interface TrainStep {
  step: number;
  /** From 0 to 1. */
  progress: number;
  /** Nats a token. */
  loss: number;
  secondsLeft: number;
  /** Present on the steps that end with an evaluation, where there are dev images. */
  devLoss?: number;
  /** Present on the steps that end with an evaluation. */
  samples?: { file: string; text: string }[];
}

export interface TrainResult {
  /** The model folder. */
  out: string;
  steps: number;
  /** How many images the data had for training. */
  images: number;
  devLoss?: number;
}

const positive = z.number().positive().describe("a number above 0");
const whole = (min: number, max: number): z.ZodType =>
  z.int().min(min).max(max).describe(`a whole number from ${min} to ${max}`);
const { cacheDir: text, offline: flag, onStatus: callback } = ENGINE_FIELDS;

export const TRAIN_FIELDS: Record<keyof TrainOptions, z.ZodType> = {
  ...ENGINE_FIELDS,
  out: text,
  from: text,
  images: text,
  split: text,
  columns: COLUMN_CHOICE,
  dev: text,
  skipBad: flag,
  epochs: positive,
  minutes: positive,
  batch: whole(1, 1024),
  rate: z.number().positive().max(0.1).describe("a number above 0 and at most 0.1"),
  rank: whole(1, MAX_RANK),
  seed: whole(0, Number.MAX_SAFE_INTEGER),
  onStep: callback,
};
