// The families of models and the models that have a name.

import { existsSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { CutlineError } from "../core/errors.js";
import { checkDevice } from "../tensor/runtime.js";
import { USUAL_ABILITIES } from "./abilities.js";
import { ENCODER_DECODER_FAMILY } from "./compact/model.js";
import { ENDPOINT_FAMILY, type EndpointOptions, endpointSource } from "./endpoint/family.js";
import { CONFIG_FILE, checkFolder, kindOf, NON_COMMERCIAL } from "./folder.js";
import { LABERT_FAMILY } from "./labert/model.js";
import type { Family, Model, ModelInfo, ModelOptions, ModelSource } from "./model.js";
import { route } from "./route.js";
import { BACKBONES } from "./smolvlm/backbones.js";
import { ADAPTER_FAMILY, BACKBONE_FAMILY } from "./smolvlm/family.js";
import { translatorFamily } from "./translator/model.js";

/** The families that a folder's `config.json` can name. */
const FOLDER_FAMILIES = {
  "smolvlm-adapter": ADAPTER_FAMILY,
  "encoder-decoder": ENCODER_DECODER_FAMILY,
  labert: LABERT_FAMILY,
  translator: translatorFamily(modelDigest),
};

const FAMILIES: Readonly<Record<string, Family>> = {
  ...FOLDER_FAMILIES,
  backbone: BACKBONE_FAMILY,
  endpoint: ENDPOINT_FAMILY,
};

interface Shipped {
  /** Whether it takes requests when the user names no model. An earlier one is preferred to a later one. */
  readonly routed?: boolean;
  readonly notice?: string;
  /** The model that this is another name for. It has no folder of its own. */
  readonly aliasOf?: string;
}

/** The trained models in the package, each in the folder `models/NAME`. */
const SHIPPED: Readonly<Record<string, Shipped>> = {
  default: { routed: true },
  small: {},
  large: { aliasOf: "default" },
  compact: {},
  labert: {},
  translator: {
    routed: true,
    notice:
      "These captions are translated from English by a small model, and many have a wrong word or a fault of grammar. " +
      "Have a speaker read them, or use a larger model with --endpoint",
  },
  multilingual: { routed: true, notice: NON_COMMERCIAL },
};

/** The models that have a name. */
const NAMED: readonly string[] = [...Object.keys(SHIPPED), ...Object.keys(BACKBONES)];

/** These names always mean cutline's own models. Any other was free for users' folders first, and so yields to one. */
const RESERVED = ["default", "compact", "multilingual", "base"];

function isNamed(model: string): boolean {
  return NAMED.includes(model) && (RESERVED.includes(model) || !existsSync(join(model, CONFIG_FILE)));
}

/** The package's folder for this name, whatever folders the working directory holds. */
export function shippedFolder(name: string): string | undefined {
  if (!Object.hasOwn(SHIPPED, name)) return undefined;
  return fileURLToPath(new URL(`../../models/${SHIPPED[name].aliasOf ?? name}`, import.meta.url));
}

/** Whether the user's `model` means a trained model in the package. */
export function isShipped(model: string): boolean {
  return isNamed(model) && Object.hasOwn(SHIPPED, model);
}

/** Whether both of the user's names mean one trained model in the package. */
export function isSameShipped(one: string, other: string): boolean {
  return isShipped(one) && isShipped(other) && shippedFolder(one) === shippedFolder(other);
}

/** The folder that the user's `model` means. A backbone has none. */
export function modelFolder(model: string): string | undefined {
  if (isNamed(model)) return shippedFolder(model);
  return checkFolder(model, `Expected ${NAMED.map((name) => `"${name}"`).join(", ")} or a folder from cutline train`);
}

/** The family of the model in a folder. */
export function familyOf(folder: string): Promise<keyof typeof FOLDER_FAMILIES> {
  return kindOf(folder, Object.keys(FOLDER_FAMILIES)) as Promise<keyof typeof FOLDER_FAMILIES>;
}

/** The model whose captions translators read: the one that a request for English alt text would go to. */
async function pivotModel(): Promise<ModelInfo> {
  const names = Object.keys(SHIPPED).filter((name) => SHIPPED[name].routed && name !== "translator");
  return route(await namedModels(names), { lang: "en", style: "descriptive" });
}

/** Finds out what a model can do, without loading it. */
async function describeModel<Source extends ModelSource>(source: Source): Promise<Source & ModelInfo> {
  const whole = source.family === "translator" ? { ...source, pivot: await pivotModel() } : source;
  return { ...USUAL_ABILITIES, ...whole, ...(await FAMILIES[source.family].describe(whole)) };
}

async function modelAt(model: string, folder?: string): Promise<ModelInfo> {
  if (folder === undefined) return describeModel({ name: model, family: "backbone" });
  const name = folder === shippedFolder(model) ? model : basename(resolve(folder));
  const { notice, aliasOf } = resolve(folder) === shippedFolder(name) ? SHIPPED[name] : ({} as Shipped);
  return describeModel({ name, folder, notice, aliasOf, family: await familyOf(folder) });
}

/** The model that the user means by this name or folder. */
export async function findModel(model: string): Promise<ModelInfo> {
  return modelAt(model, modelFolder(model));
}

/** The models with these names, or all that have one, whatever folders the working directory holds. */
export function namedModels(names: readonly string[] = NAMED): Promise<ModelInfo[]> {
  return Promise.all(names.map((name) => modelAt(name, shippedFolder(name))));
}

/** How a user names a model: a string stands for `{ model }`. */
export type ModelChoice = string | (EndpointOptions & { model?: string; offline?: boolean });

/** The models that `route` picks from: the one that the user named, or else the shipped ones that are routed. */
export async function candidatesFor(choice: ModelChoice = {}): Promise<ModelInfo[]> {
  if (typeof choice === "string") return [await findModel(choice)];
  const served = endpointSource(choice);
  if (served) return [await describeModel(served)];
  const { model } = choice;
  if (model !== undefined) return [await findModel(model)];
  return namedModels(Object.keys(SHIPPED).filter((name) => SHIPPED[name].routed));
}

/** A hash of what decides a model's captions: its design, words and weights, and not its path, card or dates. */
export async function modelDigest(model: string | ModelInfo): Promise<string> {
  const info = typeof model === "string" ? await findModel(model) : model;
  return FAMILIES[info.family].digest(info);
}

export async function loadModel(info: ModelInfo, options: ModelOptions): Promise<Model> {
  if (info.concurrency === undefined) await checkDevice(options);
  const model = await FAMILIES[info.family].load(info, options);
  if (!info.digest || info.digest === (await modelDigest(info).catch(() => undefined))) return model;
  await model.close();
  throw new CutlineError("invalid_model", `The model ${info.name} has changed on disk since this process started`);
}
