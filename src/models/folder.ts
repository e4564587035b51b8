import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { z } from "zod";
import { writeAtomic } from "../core/atomic.js";
import { CutlineError, fileError, messageOf } from "../core/errors.js";
import { adapterShapes } from "../networks/adapter.js";
import { pendingFloats, readSafetensors, serialise } from "../tensor/safetensors.js";
import type { Values } from "../tensor/tensor.js";
import { SIGNALS } from "./smolvlm/signals.js";
import { SMOLVLM } from "./smolvlm/source.js";
import { TOWER_VARIANT } from "./smolvlm/tower.js";

export const CONFIG_FILE = "config.json";
const WEIGHTS_FILE = "adapter.safetensors";
const FORMAT = "cutline-model";
const VERSION = 1;
const FAMILY = "smolvlm-adapter";
const SHIPPED = ["default"];

export const MAX_RANK = 128;

const FROZEN = {
  repo: SMOLVLM.repo,
  revision: SMOLVLM.revision,
  sha256: SMOLVLM.files["model.safetensors"].sha256,
  tower: TOWER_VARIANT,
};

const header = z.object({ format: z.literal(FORMAT), version: z.int().min(1) });
const config = z.object({
  family: z.literal(FAMILY),
  frozen: z.object(Object.fromEntries(Object.entries(FROZEN).map(([key, value]) => [key, z.literal(value)]))),
  rank: z.int().min(1).max(MAX_RANK),
  training: z.record(z.string(), z.unknown()).default({}),
});

/** What a model folder holds, beside its card. */
export interface SavedModel {
  readonly rank: number;
  readonly parameters: Readonly<Record<string, Values>>;
  /** How it was trained, for the record. Nothing here changes a caption. */
  readonly training: Readonly<Record<string, unknown>>;
}

/** The folder of a shipped model or of the user's. `base` has none. */
export function modelFolder(model: string): string | undefined {
  if (model === "base") return undefined;
  if (SHIPPED.includes(model)) return fileURLToPath(new URL(`../../models/${model}`, import.meta.url));
  if (existsSync(join(model, CONFIG_FILE))) return model;
  const cause = existsSync(model) ? `it has no ${CONFIG_FILE}` : "there is no such folder";
  const expected = `${[...SHIPPED, "base"].map((name) => `"${name}"`).join(", ")} or a folder from cutline train`;
  throw new CutlineError("invalid_model", `Cannot load the model ${model}: ${cause}. Expected ${expected}`);
}

async function readConfig(path: string): Promise<z.infer<typeof config>> {
  const refusal = (cause: string): CutlineError => new CutlineError("invalid_model", `Cannot use ${path}: ${cause}`);
  const text = await readFile(path, "utf8").catch((error: unknown) => {
    throw fileError("read", path, error);
  });
  let json: unknown;
  try {
    json = JSON.parse(text.replace(/^\uFEFF/, ""));
  } catch (error) {
    throw refusal(`it is not JSON (${messageOf(error)})`);
  }
  const version = header.safeParse(json).data?.version;
  if (version === undefined) throw refusal("it does not describe a cutline model");
  if (version > VERSION) throw refusal(`it has format version ${version}, which needs a newer cutline`);
  const { data, error } = config.safeParse(json);
  if (!data)
    throw refusal(`${error.issues[0].path.join(".")} is not one that this cutline has (${error.issues[0].message})`);
  return data;
}

export async function readModelFolder(folder: string): Promise<SavedModel> {
  const { rank, training } = await readConfig(join(folder, CONFIG_FILE));
  const path = join(folder, WEIGHTS_FILE);
  const { tensors } = readSafetensors(path);
  for (const [name, shape] of Object.entries(adapterShapes(rank, SIGNALS))) {
    const fits = String(tensors[name]?.shape) === String(shape);
    if (fits && !tensors[name].data.includes(Number.NaN)) continue;
    const cause = fits ? `${name} holds NaN` : `it has no ${name} of shape [${shape}], as ${CONFIG_FILE} calls for`;
    throw new CutlineError("invalid_model", `Cannot use the weights in ${path}: ${cause}`);
  }
  return { rank, parameters: tensors, training };
}

/** The config goes last, so a folder that has one is whole. */
export async function writeModelFolder(
  folder: string,
  { rank, parameters, training }: SavedModel,
  card: string,
): Promise<void> {
  await writeAtomic(join(folder, WEIGHTS_FILE), serialise(pendingFloats(parameters, "BF16")));
  await writeAtomic(join(folder, "README.md"), card);
  const json = { format: FORMAT, version: VERSION, family: FAMILY, frozen: FROZEN, rank, training };
  await writeAtomic(join(folder, CONFIG_FILE), `${JSON.stringify(json, null, 2)}\n`);
}
