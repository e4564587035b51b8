import { inspect } from "node:util";
import { z } from "zod";
import { CutlineError } from "../core/errors.js";
import type { EndpointOptions } from "../models/endpoint/family.js";
import type { EngineOptions } from "../models/engine.js";
import { DEVICES } from "../tensor/device.js";

export interface LoadOptions extends EngineOptions, EndpointOptions {
  /** A model's name, such as `"default"`, `"small"` or `"compact"`, or a model folder. With none, a call's language picks one. */
  model?: string;
  /** Keeps each image's features in the cache folder, so that later runs on the same images skip the vision tower. */
  cacheFeatures?: boolean;
  /**
   * How many worker processes run the model, which keeps this process's event loop free. They share `threads`.
   * `"auto"` starts as many as the cores and the memory allow, and 0 starts none. By default there are none until
   * `captionMany` gets more than a few requests, and from then on it is `"auto"`.
   */
  workers?: number | "auto";
}

const text = z.string().min(1).describe("a string that is not empty");
const flag = z.boolean().describe("true or false");
const callback = z.custom((value) => typeof value === "function").describe("a function");

/** How to check each of `EngineOptions`, described by what is expected. */
export const ENGINE_FIELDS: Record<keyof EngineOptions, z.ZodType> = {
  precision: z.enum(["int8", "float32"]).describe('"int8" or "float32"'),
  threads: z.int().min(1).max(256).describe("a whole number from 1 to 256"),
  device: z.enum(DEVICES).describe(`one of ${DEVICES.join(", ")}`),
  cacheDir: text,
  weights: text,
  offline: flag,
  signal: z.instanceof(AbortSignal).describe("an AbortSignal"),
  onProgress: callback,
  onStatus: callback,
};

export const LOAD_FIELDS: Record<keyof LoadOptions, z.ZodType> = {
  ...ENGINE_FIELDS,
  model: text,
  cacheFeatures: flag,
  endpoint: text,
  concurrency: z.int().min(1).max(256).describe("a whole number from 1 to 256"),
  timeout: z.number().gt(0).max(86_400).describe("a number of seconds, up to a day"),
  imageSize: z.int().min(64).max(4096).describe("a whole number from 64 to 4096"),
  fallback: flag,
  workers: z.union([z.int().min(0).max(256), z.literal("auto")]).describe('a whole number from 0 to 256, or "auto"'),
};

/** Refuses options that are unknown, or that are set to something their field does not allow. */
export function checkOptions(options: unknown, fields: Readonly<Record<string, z.ZodType>>): void {
  const refuse = (expected: string, name: string, value: unknown): never => {
    const received = inspect(value, { depth: 0, maxStringLength: 60 });
    throw new CutlineError("invalid_argument", `Expected ${expected} for ${name} but received ${received}`);
  };
  if (typeof options !== "object" || options === null) refuse("an object", "the options", options);
  for (const [name, value] of Object.entries(options as object)) {
    if (!Object.hasOwn(fields, name)) refuse(`one of ${Object.keys(fields).join(", ")}`, "an option's name", name);
    if (value !== undefined && !fields[name].safeParse(value).success)
      refuse(`${fields[name].description}`, name, value);
  }
}
