import type { Request } from "../decode/request.js";
import { type Abilities, abilitiesOf } from "./abilities.js";
import { type Caption, writeCaption } from "./caption.js";
import { loadEngine } from "./load.js";
import type { LoadOptions } from "./load-options.js";
import type { Encoding, Engine } from "./model.js";
import { contentHash, FeatureCache, featuresOf, type ImageFile } from "./tower.js";

/** One model, and its encoding of the last image that it saw. It serves one call at a time. */
export class LoadedModel {
  readonly abilities: Abilities;
  readonly #engine: Engine;
  readonly #features?: FeatureCache;
  #latest?: { readonly hash: string; readonly encoding: Encoding };

  private constructor(abilities: Abilities, engine: Engine, { cacheFeatures, cacheDir }: LoadOptions) {
    this.abilities = abilities;
    this.#engine = engine;
    this.#features = cacheFeatures ? new FeatureCache(engine.tower, cacheDir) : undefined;
  }

  static async load(model: string, options: LoadOptions): Promise<LoadedModel> {
    return new LoadedModel(await abilitiesOf(model), await loadEngine(model, options), options);
  }

  async caption(image: ImageFile, request: Request, signal?: AbortSignal): Promise<Caption> {
    const { tower, tokenizer, encode } = this.#engine;
    const hash = contentHash(image.bytes);
    if (this.#latest?.hash !== hash) {
      const features = await (this.#features?.features(hash, () => image) ?? featuresOf(tower, image));
      signal?.throwIfAborted();
      this.#latest = { hash, encoding: await encode(features) };
    }
    return writeCaption({ ...this.abilities, tokenizer }, this.#latest.encoding, request, signal);
  }

  close(): Promise<void> {
    return this.#engine.close();
  }
}
