import { createHash } from "node:crypto";
import { join } from "node:path";
import { writeAtomic } from "../core/atomic.js";
import { CutlineError } from "../core/errors.js";
import { decodePixels } from "../images/pixels.js";
import { pendingFloats, readSafetensors, serialise } from "../tensor/safetensors.js";
import type { Values } from "../tensor/tensor.js";
import { cacheRoot } from "./hub/files.js";

/** A frozen vision network. */
export interface Tower {
  /** The same for two towers only if they give the same features. */
  readonly id: string;
  /** The side of the square of pixels that it takes. */
  readonly size: number;
  features(pixels: Uint8Array): Promise<Values>;
  close(): Promise<void>;
}

/** An image file's bytes, and what errors call it. */
export interface ImageFile {
  readonly bytes: Uint8Array;
  readonly name: string;
}

export function contentHash(bytes: Uint8Array): string {
  return createHash("sha256").update(bytes).digest("hex");
}

export async function featuresOf(tower: Tower, { bytes, name }: ImageFile): Promise<Values> {
  return tower.features(await decodePixels(bytes, tower.size, name));
}

/** Features on disk, by tower and image content, so that renaming or copying an image costs nothing. */
export class FeatureCache {
  readonly #tower: Tower;
  readonly #folder: string;

  constructor(tower: Tower, cacheDir?: string) {
    this.#tower = tower;
    this.#folder = join(cacheRoot(cacheDir), "features", tower.id);
  }

  #path(hash: string): string {
    return join(this.#folder, hash.slice(0, 2), `${hash}.safetensors`);
  }

  /** Returns nothing where the entry is absent or damaged. */
  find(hash: string): Values | undefined {
    try {
      return readSafetensors(this.#path(hash)).tensors.features;
    } catch (error) {
      if (error instanceof CutlineError) return undefined;
      throw error;
    }
  }

  async features(image: ImageFile): Promise<Values> {
    const hash = contentHash(image.bytes);
    const found = this.find(hash);
    if (found) return found;
    const features = await featuresOf(this.#tower, image);
    await writeAtomic(this.#path(hash), serialise(pendingFloats({ features })));
    return features;
  }
}
