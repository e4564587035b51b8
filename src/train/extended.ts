import { resolve } from "node:path";
import { CutlineError } from "../core/errors.js";
import type { Entry } from "../datasets/dataset.js";
import { readImage } from "../images/source.js";
import { contentHash } from "../models/tower.js";
import type { Example, Examples } from "./examples.js";

export function isReserved({ split }: Entry): boolean {
  return split === "val" || split === "test";
}

/** The data set of extended captions, before its images are opened. */
export interface Noisy {
  readonly path: string;
  readonly entries: readonly Entry[];
  check(entries: readonly Entry[]): Promise<Example[]>;
  onStatus?(message: string): void;
}

/** An image that is missing has no copy to recognise. */
async function hashesOf(paths: Iterable<string>): Promise<string[]> {
  const hashes: string[] = [];
  for (const path of paths) {
    const image = await readImage(path).catch(() => undefined);
    if (image) hashes.push(contentHash(image.bytes));
  }
  return hashes;
}

/**
 * Gives each image its extended texts, and adds the images that have only those. It leaves out the `kept` images and
 * any copy of them, and those that the noisy data marks as dev or test itself.
 */
export async function withExtended({ train, dev }: Examples, noisy: Noisy, kept: readonly Entry[]): Promise<Example[]> {
  const { path, entries } = noisy;
  const keptPaths = new Set(kept.flatMap((entry) => (entry.path ? resolve(entry.path) : [])));
  const free = entries.filter((entry) => !isReserved(entry) && !(entry.path && keptPaths.has(resolve(entry.path))));
  const checked = free.length > 0 ? await noisy.check(free) : [];
  const places = new Map(train.map(({ hash }, at) => [hash, at]));
  const adds = checked.some(({ hash }) => !places.has(hash));
  const held = new Set([...dev.map(({ hash }) => hash), ...(await hashesOf(adds ? keptPaths : []))]);
  const usable = checked.filter(({ hash }) => places.has(hash) || !held.has(hash));
  const left = entries.length - free.length + checked.length - usable.length;
  if (left > 0) noisy.onStatus?.(`${path}: not training on ${left} dev and test images`);

  const all = [...train];
  for (const example of usable) {
    const at = places.get(example.hash) ?? all.push({ ...example, texts: [] }) - 1;
    places.set(example.hash, at);
    const { texts, extended = [] } = all[at];
    all[at] = {
      ...all[at],
      extended: [...new Set([...extended, ...example.texts])].filter((it) => !texts.includes(it)),
    };
  }
  if (all.some(({ extended }) => extended?.length)) return all;
  throw new CutlineError("invalid_data", `${path} has no caption but trusted ones and those of dev or test images`);
}
