import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { writeAtomic } from "../core/atomic.js";
import { CutlineError } from "../core/errors.js";
import { decodePixels, isOnWhite } from "../images/pixels.js";
import { pendingFloats, readSafetensors, serialise } from "../tensor/safetensors.js";
import type { Values } from "../tensor/tensor.js";
import type { Box } from "./boxes.js";
import { cacheRoot } from "./hub/files.js";
import type { ImageFile, ModelOptions } from "./model.js";

/** A frozen vision network. */
export interface Tower {
  /** The same for two towers only if they give the same features. */
  readonly id: string;
  /** The side of the square of pixels that it takes. */
  readonly size: number;
  /** A tower that describes regions adds a row for each of `boxes`. */
  features(pixels: Uint8Array, boxes?: readonly Box[]): Promise<Values>;
  close(): Promise<void>;
}

export function contentHash(bytes: Uint8Array): string {
  return createHash("sha256").update(bytes).digest("hex");
}

/** The values that SigLIP takes, from -1 to 1. */
export function centred(pixels: Uint8Array): Float32Array {
  const data = new Float32Array(pixels.length);
  for (let i = 0; i < data.length; i++) data[i] = pixels[i] / 127.5 - 1;
  return data;
}

export async function featuresOf(tower: Tower, { bytes, name }: ImageFile, boxes?: readonly Box[]): Promise<Values> {
  return tower.features(await decodePixels(bytes, tower.size, name), boxes);
}

function folderOf(towerId: string, cacheDir?: string): string {
  return join(cacheRoot(cacheDir), "features", towerId);
}

function entryPath(folder: string, key: string): string {
  return join(folder, key.slice(0, 2), `${key}.safetensors`);
}

export function hasFeatures(towerId: string, hash: string, cacheDir?: string): boolean {
  return existsSync(entryPath(folderOf(towerId, cacheDir), hash));
}

/** An entry with no version was made from the image on white, whatever its artwork. */
const ENTRY_VERSION = "2";

function readEntry(path: string): { features?: Values; version?: string } {
  try {
    const { tensors, metadata } = readSafetensors(path);
    return { features: tensors.features, version: metadata.version };
  } catch (error) {
    if (error instanceof CutlineError) return {};
    throw error;
  }
}

/** Features that depend on nothing but the network `id` and the `key` of its input, from disk if they are there. */
export async function cachedFeatures(
  id: string,
  key: string,
  compute: () => Promise<Values>,
  cacheDir?: string,
): Promise<Values> {
  const path = entryPath(folderOf(id, cacheDir), key);
  const found = readEntry(path).features;
  if (found) return found;
  const features = await compute();
  await writeAtomic(path, serialise(pendingFloats({ features })));
  return features;
}

/** Features on disk, by tower and image content, so that renaming or copying an image costs nothing. */
export class FeatureCache {
  readonly #tower: Tower;
  readonly #folder: string;

  constructor(tower: Tower, cacheDir?: string) {
    this.#tower = tower;
    this.#folder = folderOf(tower.id, cacheDir);
  }

  /** `read` is called only where the entry for the image with this `contentHash` is absent, damaged or unversioned. */
  async features(
    hash: string,
    read: () => ImageFile | Promise<ImageFile>,
    boxes: readonly Box[] = [],
  ): Promise<Values> {
    const key = boxes.length > 0 ? contentHash(Buffer.from(JSON.stringify([hash, boxes]))) : hash;
    const path = entryPath(this.#folder, key);
    const found = readEntry(path);
    if (found.features && found.version === ENTRY_VERSION) return found.features;
    const image = await read();
    const kept = found.features && (await isOnWhite(image.bytes, image.name)) ? found.features : undefined;
    const features = kept ?? (await featuresOf(this.#tower, image, boxes));
    const written = writeAtomic(path, serialise(pendingFloats({ features }), { version: ENTRY_VERSION }));
    // A cache that cannot be written still serves what it has.
    await (kept ? written.catch(() => undefined) : written);
    return features;
  }
}

/** How a model gets an image's features: from `tower`, and through the cache on disk where the user asked for that. */
export function featureReader(
  tower: Tower,
  { cacheFeatures, cacheDir }: ModelOptions,
  boxes?: readonly Box[],
): (image: ImageFile) => Promise<Values> {
  const cache = cacheFeatures ? new FeatureCache(tower, cacheDir) : undefined;
  return (image) => cache?.features(contentHash(image.bytes), () => image, boxes) ?? featuresOf(tower, image, boxes);
}
