import { CutlineError } from "../core/errors.js";
import { type Controls, parseControls } from "../decode/controls.js";
import { predictSkeleton } from "../decode/plan.js";
import type { Request } from "../decode/request.js";
import { type Decoded, sample, search } from "../decode/search.js";
import { type ImageSource, readImage } from "../images/source.js";
import { skeletonOf } from "../text/skeleton.js";
import { countWords } from "../text/words.js";
import { loadModel } from "./load.js";
import { checkOptions, ENGINE_FIELDS, LOAD_FIELDS, type LoadOptions } from "./load-options.js";
import type { Encoding, Model } from "./model.js";
import { contentHash, FeatureCache, featuresOf } from "./tower.js";

export interface CaptionOptions extends Controls {
  /** Stops the work, and rejects with the signal's reason. */
  signal?: AbortSignal;
}

export interface Alternative {
  text: string;
  /** How many words `text` has. */
  words: number;
  /** From 0 to 1: how sure the model was of its words. */
  confidence: number;
  /** Whether the decoder overrode the model to keep a control. */
  forced: boolean;
}

export interface Caption extends Alternative {
  lang: string;
  /** The plan that the caption came from or, where there was none, the lemmas of its nouns and verbs. */
  skeleton: string[];
  model: string;
  /** Whether `confidence` is below `minConfidence`. Present when that was given. */
  review?: boolean;
  /** Sampled captions. Present when `count`, `topP` or `seed` was given. */
  alternatives?: Alternative[];
}

function summarise({ text, confidence, forced }: Decoded): Alternative {
  return { text, words: countWords(text), confidence: Number(confidence.toFixed(4)), forced };
}

/** Writes captions that obey their controls. Load it once and keep it: calls may overlap, and are served in turn. */
export class Captioner {
  readonly #model: Model;
  readonly #features?: FeatureCache;
  #latest?: { readonly hash: string; readonly encoding: Encoding };
  #queue: Promise<unknown> = Promise.resolve();
  #closing?: Promise<void>;

  private constructor(model: Model, features?: FeatureCache) {
    this.#model = model;
    this.#features = features;
  }

  /** Loads a model, downloading its frozen weights the first time. A string stands for `{ model }`. */
  static async load(options: LoadOptions | string = {}): Promise<Captioner> {
    if (typeof options === "string") return Captioner.load({ model: options });
    checkOptions(options, LOAD_FIELDS);
    const model = await loadModel(options);
    return new Captioner(model, options.cacheFeatures ? new FeatureCache(model.tower, options.cacheDir) : undefined);
  }

  async caption(image: ImageSource, options: CaptionOptions = {}): Promise<Caption> {
    const { request, signal } = parseCall(options);
    const { name, plans } = this.#model;
    if (request.predictSkeleton && !plans) {
      throw new CutlineError("unsupported_control", `predictSkeleton is not supported by the model ${name}`);
    }
    return this.#inTurn(signal, async () => this.#write(await this.#encode(image, signal), request, signal));
  }

  /** Frees the model's memory, once the calls already made have finished. */
  close(): Promise<void> {
    this.#closing ??= this.#queue.then(() => this.#model.close());
    return this.#closing;
  }

  async #write(encoding: Encoding, asked: Request, signal?: AbortSignal): Promise<Caption> {
    const { name: model, tokenizer } = this.#model;
    const planner = asked.predictSkeleton && !asked.skeleton ? encoding.planner(asked) : undefined;
    const request = planner ? { ...asked, skeleton: await predictSkeleton(planner, tokenizer, asked, signal) } : asked;
    const { text, ...rest } = summarise(await search(encoding.scorer(request), tokenizer, request, { signal }));
    const skeleton = request.skeleton ?? skeletonOf(text);
    const caption: Caption = { text, lang: request.lang, skeleton, ...rest, model };
    if (request.minConfidence !== undefined) caption.review = caption.confidence < request.minConfidence;
    if ((request.count ?? request.topP ?? request.seed) !== undefined) {
      caption.alternatives = (await sample(encoding.scorer(request), tokenizer, request, { signal })).map(summarise);
    }
    return caption;
  }

  async #encode(source: ImageSource, signal?: AbortSignal): Promise<Encoding> {
    const image = await readImage(source);
    const hash = contentHash(image.bytes);
    if (this.#latest?.hash !== hash) {
      const features = await (this.#features?.features(hash, () => image) ?? featuresOf(this.#model.tower, image));
      signal?.throwIfAborted();
      this.#latest = { hash, encoding: await this.#model.encode(features) };
    }
    return this.#latest.encoding;
  }

  /** One call already uses every core, so running several at once would only add memory. */
  #inTurn<T>(signal: AbortSignal | undefined, work: () => Promise<T>): Promise<T> {
    if (this.#closing) throw new CutlineError("invalid_argument", "This Captioner is closed");
    signal?.throwIfAborted();
    return new Promise((resolve, reject) => {
      const abort = (): void => reject(signal?.reason);
      signal?.addEventListener("abort", abort, { once: true });
      this.#queue = this.#queue
        .then(() => {
          signal?.throwIfAborted();
          return work();
        })
        .then(resolve, reject)
        .finally(() => signal?.removeEventListener("abort", abort));
    });
  }
}

function parseCall(options: CaptionOptions): { request: Request; signal?: AbortSignal } {
  if (typeof options !== "object" || options === null || Array.isArray(options))
    return { request: parseControls(options) };
  const { signal, ...controls } = options;
  checkOptions({ signal }, ENGINE_FIELDS);
  return { request: parseControls(controls), signal };
}
