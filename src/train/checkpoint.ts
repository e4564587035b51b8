import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { cp, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { writeAtomic } from "../core/atomic.js";
import { CutlineError, fileError } from "../core/errors.js";
import { isShipped, modelDigest, modelFolder, shippedFolder } from "../models/registry.js";
import { type Moments, type Tensors, zeroed } from "../tensor/optimisers.js";
import { pendingFloats, readSafetensors, serialise } from "../tensor/safetensors.js";

const FORMAT = "cutline-checkpoint";
const VERSION = 1;

const record = z.object({
  /** What must be the same for a run to go on from here. */
  identity: z.record(z.string(), z.union([z.string(), z.number()])),
  /** In a run with extended data, which of its three models this is. */
  stage: z.enum(["extended", "tuned", "final"]).optional(),
  step: z.int().min(0),
  /** How far the order of the data has got. Where it is absent, every step so far took one batch of it. */
  visited: z.int().min(0).optional(),
  /** Time spent in training, and the part of it spent on work that is done only once. */
  seconds: z.number(),
  onceSeconds: z.number(),
  /** Pairs of a step and its loss. */
  losses: z.array(z.tuple([z.number(), z.number()])),
  devLosses: z.array(z.tuple([z.number(), z.number()])),
});

/** All that a run needs to go on. The order of the data and every random choice follow from the seed and the step. */
export interface Checkpoint extends z.infer<typeof record> {
  readonly parameters: Tensors;
  readonly moments: Moments;
  /** By stage, what its model made of each extended caption. NaN for those that it has yet to score. */
  likelihoods?: Tensors;
}

/** A short name for much data, for an identity. */
export function digest(parts: Iterable<string | Float32Array>): string {
  const hash = createHash("sha256");
  for (const part of parts) hash.update(part);
  return hash.digest("hex").slice(0, 16);
}

export function firstCheckpoint(identity: Checkpoint["identity"], parameters: Tensors): Checkpoint {
  const moments = { first: zeroed(parameters), second: zeroed(parameters) };
  return { identity, step: 0, seconds: 0, onceSeconds: 0, losses: [], devLosses: [], parameters, moments };
}

export function writeCheckpoint(path: string, checkpoint: Checkpoint): Promise<void> {
  const { parameters, moments, likelihoods = {}, ...rest } = checkpoint;
  const tensors = Object.entries({ parameters, ...moments, likelihoods }).flatMap(([group, values]) =>
    pendingFloats(values).map((tensor) => ({ ...tensor, name: `${group}/${tensor.name}` })),
  );
  return writeAtomic(path, serialise(tensors, { format: FORMAT, version: String(VERSION), run: JSON.stringify(rest) }));
}

export function readCheckpoint(path: string): Checkpoint | undefined {
  if (!existsSync(path)) return undefined;
  const refusal = (cause: string): CutlineError =>
    new CutlineError("invalid_model", `Cannot resume from ${path}: ${cause}`);
  const { tensors, metadata } = readSafetensors(path);
  if (metadata.format !== FORMAT) throw refusal("it is not a cutline checkpoint");
  if (Number(metadata.version) > VERSION)
    throw refusal(`it has format version ${metadata.version}, which needs a newer cutline`);
  const group = (prefix: string): Tensors =>
    Object.fromEntries(
      Object.entries(tensors).flatMap(([name, values]) =>
        name.startsWith(prefix) ? [[name.slice(prefix.length), values]] : [],
      ),
    );
  try {
    const moments = { first: group("first/"), second: group("second/") };
    const run = record.parse(JSON.parse(metadata.run));
    return { ...run, parameters: group("parameters/"), moments, likelihoods: run.stage && group("likelihoods/") };
  } catch {
    throw refusal("its record of the run is damaged");
  }
}

/** The digest of the first release's default weights, whose runs kept no copy of them. `small` has their design. */
export const FIRST_DEFAULT = "6525558681118e33";

/**
 * The models that a run starts from. Shipped ones change between releases, so an unfinished run keeps a copy of each
 * in its folder, and goes on from that.
 */
export class Starts {
  readonly #out: string;
  readonly #isFirst: boolean;
  readonly #used = new Set<string>();

  /** `isFirst` is for a run that began from `FIRST_DEFAULT`. */
  constructor(out: string, isFirst = false) {
    this.#out = out;
    this.#isFirst = isFirst;
  }

  #originalOf(model: string): string {
    return shippedFolder(this.#isFirst && model === "default" ? "small" : model) as string;
  }

  #copyOf(model: string): string {
    return join(this.#out, `.${model}`);
  }

  folderOf(model: string): string | undefined {
    if (!isShipped(model)) return modelFolder(model);
    this.#used.add(model);
    return existsSync(this.#copyOf(model)) ? this.#copyOf(model) : this.#originalOf(model);
  }

  async keep(): Promise<void> {
    for (const model of this.#used) {
      const copy = this.#copyOf(model);
      if (existsSync(copy)) continue;
      try {
        await cp(this.#originalOf(model), `${copy}.part`, { recursive: true });
        await rename(`${copy}.part`, copy);
      } catch (error) {
        throw fileError("write", copy, error);
      }
    }
  }

  /** The models whose kept copy differs from what this release ships. */
  async outdated(): Promise<string[]> {
    const models = [];
    for (const model of this.#used) {
      if ((await modelDigest(this.#copyOf(model))) !== (await modelDigest(model))) models.push(model);
    }
    return models;
  }

  async discard(): Promise<void> {
    for (const model of this.#used) await rm(this.#copyOf(model), { recursive: true, force: true });
  }
}
