import { z } from "zod";
import { ENGINE_FIELDS } from "../captioner/load-options.js";
import { CutlineError } from "../core/errors.js";
import { COLUMN_CHOICE, type ColumnChoice } from "../datasets/columns.js";
import { LANGS, type Lang } from "../languages/index.js";
import { CHOICES, SIZES } from "../models/compact/design.js";
import { IMAGE_SIZES, type ImageSize } from "../models/compact/tower.js";
import type { EngineOptions } from "../models/engine.js";
import { MAX_RANK } from "../models/smolvlm/folder.js";

const NETWORKS = ["encoder-decoder", "labert"] as const;

/** The options of the compact family alone. */
export interface CompactOptions {
  /** The skeleton paper's `"encoder-decoder"` (the default), or `"labert"`, which refines a whole caption at once. */
  network?: (typeof NETWORKS)[number];
  /** The default is `"small"`. `"paper"` has 6 + 6 layers of width 512, and each `-deep` size has twice the layers. */
  size?: keyof typeof SIZES;
  /** The side of the square that images are seen at: 224 pixels (the default), or 160, which takes half the time. */
  imageSize?: ImageSize;
  /** Where the skeleton enters: `"decoding"` (the default), `"encoding"`, both with `"autoencoding"`, or `"none"`. */
  conditioning?: (typeof CHOICES.conditioning)[number];
  /** Whether an encoded skeleton sees the image: not with `"text-as-side"`, the default. */
  attention?: (typeof CHOICES.attention)[number];
  /** The default is `"nouns-verbs"`. With `"caption"`, a first caption is the skeleton of a second. */
  skeletonType?: (typeof CHOICES.skeletonType)[number];
  /** Lemmas that fewer captions have are left out of skeletons. The default is 2. */
  minFrequency?: number;
  /** How the model predicts a skeleton. The default is `"generation"`. */
  predictor?: (typeof CHOICES.predictor)[number];
  /** A compact model to take the first stage from, instead of learning one. */
  skeletonsFrom?: string;
  /** Learn from text alone. The first stage comes from `skeletonsFrom`, else `from`, else `"compact"`. */
  unpaired?: boolean;
  /** The languages of the data. The default is English. */
  languages?: readonly Lang[];
  /** A COCO instances file, whose boxes are the regions. The default is a 4 × 4 grid. */
  boxes?: string;
  /** The most tokens. The default is 3,000, and 800 more for each further language. */
  vocabulary?: number;
  /** `false` trains as the paper does: on plain captions, with no conditioning on lengths or mentions. */
  controls?: boolean;
  /** LaBERT only. `false` trains as the papers do, without learning a logit for the end in each slot of each level. */
  endLogit?: boolean;
  /** LaBERT only. It also learns to write from left to right, and captions that way, with far better grammar. */
  leftToRight?: boolean;
}

export interface TrainOptions extends EngineOptions, CompactOptions {
  /**
   * `"adapter"` for SmolVLM, `"compact"`, or `"translator"`, which learns a language from translated captions.
   * The default is the family of `from`, else `"adapter"` unless `unpaired`.
   */
  family?: "adapter" | "compact" | "translator";
  /** The model folder to write. A run that was stopped goes on from the checkpoint in it. */
  out: string;
  /**
   * Where the model starts: a backbone such as `"base"` (the default) or `"base-500m"`, a shipped model, or a model folder.
   * `"bert-tiny"` and `"bert-base"` start a LaBERT from pretrained BERT.
   */
  from?: string;
  /** The folder that the data's file names are relative to. */
  images?: string;
  /** A split's name, or a file that lists image names. The default is the training split, where there are splits. */
  split?: string;
  columns?: ColumnChoice;
  /** A data set for the dev loss. The default is the data's dev split, or else a few images held out. */
  dev?: string;
  /** A second data set, of captions that may be wrong. Training weans the model off the worst, and ends on `data` alone. */
  extended?: string;
  /** How softly `extended` captions are cut off, in nats a token. The default is half the spread of their quality. */
  smoothness?: number;
  /** How long the two models that score `extended` captions train in all, as a share of the final run. The default is 0.6. */
  scoringShare?: number;
  /** Visits captions one by one, so that each length level comes equally often. */
  balanceLevels?: boolean;
  /** Each row has a model's `draft` and its `corrected` text, and the adapter learns to prefer the correction. */
  preferences?: boolean;
  /** Leave out images that are missing or broken, instead of refusing to start. */
  skipBad?: boolean;
  /** Passes over the data. The default is 3, 5 in the compact family, 4 for a translator, or 30 for LaBERT, unless `minutes` is given. */
  epochs?: number;
  /** Fits the schedule to this much time. With `epochs` too, whichever comes first ends it. */
  minutes?: number;
  /** Images in a step. The default is 3, 16 in the compact family, 32 for a translator, or 64 for LaBERT. */
  batch?: number;
  /** The peak learning rate. The default is 0.0015 for a new adapter, and lower with `from` or `preferences`. */
  rate?: number;
  /** The rank of a new adapter. The default is 16. */
  rank?: number;
  /** The default is 0. */
  seed?: number;
  /** Called after every step. */
  onStep?: (step: TrainStep) => void;
}

export interface TrainStep {
  /** With `extended`, which model is learning. Each counts its own steps and progress. */
  stage?: "extended" | "tuned" | "final";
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
  /** How many images, or texts without one, the data had for training. */
  images: number;
  devLoss?: number;
}

const positive = z.number().positive().describe("a number above 0");
const whole = (min: number, max: number): z.ZodType =>
  z.int().min(min).max(max).describe(`a whole number from ${min} to ${max}`);
const { cacheDir: text, offline: flag, onStatus: callback } = ENGINE_FIELDS;

const oneOf = (values: readonly string[]): z.ZodType => z.enum(values).describe(`one of ${values.join(", ")}`);

const COMPACT_FIELDS: Record<keyof CompactOptions, z.ZodType> = {
  network: oneOf(NETWORKS),
  size: oneOf(Object.keys(SIZES)),
  imageSize: z.literal(IMAGE_SIZES).describe(IMAGE_SIZES.join(" or ")),
  conditioning: oneOf(CHOICES.conditioning),
  attention: oneOf(CHOICES.attention),
  skeletonType: oneOf(CHOICES.skeletonType),
  minFrequency: whole(1, 1_000_000),
  predictor: oneOf(CHOICES.predictor),
  skeletonsFrom: text,
  unpaired: flag,
  languages: z
    .array(z.enum(LANGS))
    .min(1)
    .describe(`a list of some of ${LANGS.join(", ")}`),
  boxes: text,
  vocabulary: whole(500, 50_000),
  controls: flag,
  endLogit: flag,
  leftToRight: flag,
};

export const TRAIN_FIELDS: Record<keyof TrainOptions, z.ZodType> = {
  ...ENGINE_FIELDS,
  ...COMPACT_FIELDS,
  family: oneOf(["adapter", "compact", "translator"]),
  out: text,
  from: text,
  images: text,
  split: text,
  columns: COLUMN_CHOICE,
  dev: text,
  extended: text,
  smoothness: positive,
  scoringShare: z.number().positive().max(10).describe("a number above 0 and at most 10"),
  balanceLevels: flag,
  preferences: flag,
  skipBad: flag,
  epochs: positive,
  minutes: positive,
  batch: whole(1, 1024),
  rate: z.number().positive().max(0.1).describe("a number above 0 and at most 0.1"),
  rank: whole(1, MAX_RANK),
  seed: whole(0, Number.MAX_SAFE_INTEGER),
  onStep: callback,
};

/** Refuses an option that contradicts the model that training starts from. */
export function refuseChange(options: TrainOptions, name: keyof TrainOptions, value: unknown): void {
  if (options[name] === undefined || options[name] === value) return;
  const message = `Expected ${value ?? "nothing"} for ${name}, as the model ${options.from} has`;
  throw new CutlineError("invalid_argument", `${message}, but received ${options[name]}`);
}

/** Refuses an option of the data selection that would have no effect. */
export function refuseNeedless(options: TrainOptions): void {
  const idle = (["smoothness", "scoringShare"] as const).find((name) => options[name] && !options.extended);
  if (idle) throw new CutlineError("invalid_argument", `${idle} needs extended data`);
  if (options.balanceLevels && options.extended)
    throw new CutlineError("invalid_argument", "balanceLevels cannot be combined with extended data");
}

const NEED_IMAGES = "images split columns dev extended balanceLevels preferences skipBad rank".split(" ");

/** The command line gives `columns` as an empty object where there are none. */
function isGiven(value: unknown): boolean {
  return typeof value === "object" && value !== null ? Object.keys(value).length > 0 : value !== undefined;
}

export function refuseOtherFamily(options: TrainOptions, family: TrainOptions["family"]): void {
  const idle = family === "translator" && NEED_IMAGES.find((name) => isGiven(options[name as keyof TrainOptions]));
  if (idle) throw new CutlineError("invalid_argument", `${idle} is not an option of the family "translator"`);
  const [other, names] =
    family === "compact" ? ["adapter", ["rank", "preferences"]] : ["compact", Object.keys(COMPACT_FIELDS)];
  const given = names.find((name) => options[name as keyof TrainOptions] !== undefined);
  if (given) throw new CutlineError("invalid_argument", `${given} needs the family "${other}", but it is "${family}"`);
}
