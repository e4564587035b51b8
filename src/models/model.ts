// What every family of models provides. `registry.ts` lists the families.
import type { Request } from "../controls/request.js";
import type { Watch } from "../decode/search.js";
import type { Abilities } from "./abilities.js";
import type { Caption } from "./caption.js";
import type { EngineOptions } from "./engine.js";

/** An image file's bytes, and what errors call it. */
export interface ImageFile {
  readonly bytes: Uint8Array;
  readonly name: string;
}

/** Which model is meant, and where it is. */
export interface ModelSource {
  /** What a result's `model` says. */
  readonly name: string;
  /** Its key in the registry. */
  readonly family: string;
  readonly folder?: string;
  /** For a translator, the model that captions in English. Requests to either share its weights and its encodings. */
  readonly pivot?: ModelInfo;
}

/** All that is known of a model before it loads. It is plain data, so that it can go to a worker process. */
export interface ModelInfo extends ModelSource, Abilities {
  /** A limit on its use, to show to whoever picks it. */
  readonly notice?: string;
  /** The shipped model that this is another name for. */
  readonly aliasOf?: string;
  /** Set for a model that computes elsewhere. It stays in the main process, with this many requests in flight. */
  readonly concurrency?: number;
  /** Where this is set, the model loads only while it has this digest. */
  readonly digest?: string;
}

export interface ModelOptions extends EngineOptions {
  /** Keeps each image's features in the cache folder. */
  cacheFeatures?: boolean;
  /** How many calls will overlap, for a model that can batch them. */
  slots?: number;
}

/** A loaded model. Calls may overlap. */
export interface Model {
  /** Does the work that depends on the image alone. `pivoted` is what its `pivot` made of the image. */
  encode(image: ImageFile, pivoted?: EncodedImage): Promise<EncodedImage>;
  close(): Promise<void>;
}

/** What a model made of one image. It serves any number of requests. */
export interface EncodedImage {
  /** The request is one that the model's abilities allow. Every guarantee in it must hold for the result. */
  caption(request: Request, watch?: Watch): Promise<Caption>;
}

/** One kind of model. `Source` is what its models are found by. */
export interface Family<Source extends ModelSource = ModelSource> {
  /** How a model differs from `USUAL_ABILITIES`. It reads no weights, and downloads nothing. */
  describe(source: Source): Promise<Partial<ModelInfo>>;
  /** A hash of what decides its captions. Stopped runs and queued jobs record it, so it must never change. */
  digest(source: Source): Promise<string>;
  load(model: Source & ModelInfo, options: ModelOptions): Promise<Model>;
}

/** A family whose models are folders that `cutline train` wrote. */
export type FolderFamily = Family<ModelSource & { readonly folder: string }>;
