import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { writeAtomic } from "../core/atomic.js";
import { CutlineError, fileError, messageOf, systemCode } from "../core/errors.js";
import { isTooDeep, TOO_DEEP } from "../core/nesting.js";
import type { Tensors } from "../tensor/optimisers.js";
import { pendingFloats, readSafetensors, serialise } from "../tensor/safetensors.js";
import { type PinnedRepo, sha256Of } from "./hub/cache.js";

// What the model folders of every family have in common.

export const CONFIG_FILE = "config.json";
const FORMAT = "cutline-model";
/**
 * Version 1 lacks `echoes`, 2 the lists of signals, languages and styles, and 3 a LaBERT's `bert` and `leftToRight`.
 * The schemas' defaults stand in for them.
 */
const VERSION = 4;
export const NON_COMMERCIAL =
  "The multilingual model learned from data for non-commercial use only (Multi30k, Hindi Visual Genome, Flickr8k)";

const HEADER = z.object({ format: z.literal(FORMAT), version: z.int().min(1) });

/** How a model was trained. Nothing in it changes a caption. */
export const TRAINING_RECORD = z.record(z.string(), z.unknown()).default({});
export type TrainingRecord = Readonly<Record<string, unknown>>;

/** The identity of the frozen weights that a model was trained on, and of the way from an image to its features. */
export function frozenOf({ repo, revision, files }: PinnedRepo, tower: string): Record<string, string> {
  return { repo, revision, sha256: files["model.safetensors"].sha256, tower };
}

export function exactly(fields: Readonly<Record<string, string>>): z.ZodType {
  return z.object(Object.fromEntries(Object.entries(fields).map(([key, value]) => [key, z.literal(value)])));
}

/** Refuses a path that is no model folder. `advice` ends the message. */
export function checkFolder(path: string, advice: string): string {
  if (existsSync(join(path, CONFIG_FILE))) return path;
  const cause = existsSync(path) ? `it has no ${CONFIG_FILE}` : "there is no such folder";
  throw new CutlineError("invalid_model", `Cannot load the model ${path}: ${cause}. ${advice}`);
}

function refusal(path: string, cause: string): CutlineError {
  return new CutlineError("invalid_model", `Cannot use ${path}: ${cause}`);
}

function fitted<T>(path: string, json: unknown, schema: z.ZodType<T>): T {
  const { data, error } = schema.safeParse(json);
  if (!error) return data;
  const [{ path: field, message }] = error.issues;
  throw refusal(path, `${field.join(".") || "its content"} is not one that this cutline has (${message})`);
}

export async function readJsonFile<T>(path: string, schema: z.ZodType<T>): Promise<T> {
  const bytes = await readFile(path).catch((error: unknown) => {
    throw fileError("read", path, error);
  });
  let json: unknown;
  try {
    json = JSON.parse(new TextDecoder().decode(bytes));
  } catch (error) {
    throw refusal(path, `it is not JSON (${messageOf(error)})`);
  }
  if (isTooDeep(json)) throw refusal(path, TOO_DEEP);
  return fitted(path, json, schema);
}

export async function readConfig<T>(folder: string, schema: z.ZodType<T>): Promise<T> {
  const path = join(folder, CONFIG_FILE);
  const json = await readJsonFile(path, z.unknown());
  const version = HEADER.safeParse(json).data?.version;
  if (version === undefined) throw refusal(path, "it does not describe a cutline model");
  if (version > VERSION) throw refusal(path, `it has format version ${version}, which needs a newer cutline`);
  return fitted(path, json, schema);
}

/** Which of `kinds` a folder holds. The family "compact" has several networks, and each is a kind of its own. */
export async function kindOf(folder: string, kinds: readonly string[]): Promise<string> {
  const { family } = await readConfig(folder, z.object({ family: z.enum(["compact", ...kinds]) }));
  if (family !== "compact") return family;
  return (await readConfig(folder, z.object({ network: z.enum(kinds).default("encoder-decoder") }))).network;
}

/** Named, because a model's folder may also hold checkpoints, or the user's own files. */
const DIGESTED = ["adapter", "writer", "predictor", "labert"].flatMap((name) => [
  `${name}.json`,
  `${name}.safetensors`,
]);

/** A hash of these folders' designs, words and weights. It reads `config.json` as written, with no defaults added. */
export async function folderDigest(...folders: string[]): Promise<string> {
  const hash = createHash("sha256");
  for (const folder of folders) {
    const { training, version, ...design } = await readConfig(folder, z.record(z.string(), z.unknown()));
    hash.update(`${CONFIG_FILE} ${JSON.stringify(design)}\n`);
    for (const name of DIGESTED) hash.update(`${name} ${await fileDigest(join(folder, name))}\n`);
  }
  return hash.digest("hex");
}

export async function fileDigest(path: string): Promise<string> {
  try {
    return await sha256Of(path);
  } catch (error) {
    if (systemCode(error) === "ENOENT") return "";
    throw fileError("read", path, error);
  }
}

export function readParameters(path: string, shapes: Readonly<Record<string, readonly number[]>>): Tensors {
  const { tensors } = readSafetensors(path);
  for (const [name, shape] of Object.entries(shapes)) {
    const fits = String(tensors[name]?.shape) === String(shape);
    if (fits && !tensors[name].data.includes(Number.NaN)) continue;
    const cause = fits ? `${name} holds NaN` : `it has no ${name} of shape [${shape}], as ${CONFIG_FILE} calls for`;
    throw new CutlineError("invalid_model", `Cannot use the weights in ${path}: ${cause}`);
  }
  return tensors;
}

export function writeParameters(path: string, parameters: Tensors): Promise<void> {
  return writeAtomic(path, serialise(pendingFloats(parameters, "BF16")));
}

/** The card and the config. They go last, so a folder that has a config is whole. */
export async function writeSummary(folder: string, config: object, card: string): Promise<void> {
  await writeAtomic(join(folder, "README.md"), card);
  const json = { format: FORMAT, version: VERSION, ...config };
  await writeAtomic(join(folder, CONFIG_FILE), `${JSON.stringify(json, null, 2)}\n`);
}
