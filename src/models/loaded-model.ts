import type { Request } from "../decode/request.js";
import { type Abilities, abilitiesFrom } from "./abilities.js";
import type { Caption } from "./caption.js";
import { configOf } from "./config.js";
import { loadWriter } from "./load.js";
import type { LoadOptions } from "./load-options.js";
import { contentHash, FeatureCache, featuresOf, type ImageFile } from "./tower.js";
import type { Write, Writer } from "./writer.js";

/** One model, and its encoding of the last image that it saw. It serves one call at a time. */
export class LoadedModel {
  readonly abilities: Abilities;
  readonly #writer: Writer;
  readonly #features?: FeatureCache;
  #latest?: { readonly hash: string; readonly write: Write };

  private constructor(abilities: Abilities, writer: Writer, { cacheFeatures, cacheDir }: LoadOptions) {
    this.abilities = abilities;
    this.#writer = writer;
    this.#features = cacheFeatures ? new FeatureCache(writer.tower, cacheDir) : undefined;
  }

  static async load(model: string, options: LoadOptions): Promise<LoadedModel> {
    const config = await configOf(model);
    return new LoadedModel(abilitiesFrom(config), await loadWriter(config, options), options);
  }

  async caption(image: ImageFile, request: Request, signal?: AbortSignal): Promise<Caption> {
    const { tower, boxes, look } = this.#writer;
    const hash = contentHash(image.bytes);
    if (this.#latest?.hash !== hash) {
      const features = await (this.#features?.features(hash, () => image, boxes) ?? featuresOf(tower, image, boxes));
      signal?.throwIfAborted();
      this.#latest = { hash, write: await look(features) };
    }
    return this.#latest.write(request, signal);
  }

  close(): Promise<void> {
    return this.#writer.close();
  }
}
