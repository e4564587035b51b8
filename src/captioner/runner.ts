import { LRUCache } from "lru-cache";
import type { Request } from "../controls/request.js";
import type { Watch } from "../decode/search.js";
import type { Caption } from "../models/caption.js";
import type { EncodedImage, ImageFile, Model, ModelInfo, ModelOptions } from "../models/model.js";
import { loadModel } from "../models/registry.js";
import { contentHash } from "../models/tower.js";

/** One caption to compute. It is plain data, so that it can go to a worker process. */
export interface Task {
  readonly model: ModelInfo;
  readonly image: ImageFile;
  readonly request: Request;
}

export interface TaskResult {
  readonly caption: Caption;
  /** Whether the image was encoded already. */
  readonly reused: boolean;
}

/** A process is `silent` while it may have frozen, and `lost` until another has loaded a model in its place. */
export type Outage = "silent" | "lost";

/** Holds models and runs them, in this process or in another. Calls may overlap. */
export interface Runner {
  /** Why calls would not be answered now, if they would not. */
  readonly outage?: Outage;
  /** Loads a model now, where `caption` would at its first use. A load that failed is tried again. */
  load(model: ModelInfo, signal?: AbortSignal): Promise<unknown>;
  caption(task: Task, watch: Watch): Promise<TaskResult>;
  close(): Promise<void>;
}

export interface RunnerOptions extends ModelOptions {
  /** How many encoded images each model keeps. One of `default`'s takes about 6 MB. */
  encodings: number;
}

interface Loaded {
  readonly model: Model;
  /** By the hash of the image. */
  readonly recent: LRUCache<string, Promise<EncodedImage>>;
}

/** Runs models in this process. A network's pass blocks the event loop. */
export class LocalRunner implements Runner {
  readonly #options: RunnerOptions;
  /** By folder, so that two names share one copy. A model with no folder goes by its name. */
  readonly #models = new Map<string, Promise<Loaded>>();
  readonly #running = new Set<Promise<unknown>>();

  constructor(options: RunnerOptions) {
    this.#options = options;
  }

  load(info: ModelInfo, signal?: AbortSignal): Promise<Loaded> {
    const key = info.folder ?? info.name;
    let loading = this.#models.get(key);
    if (!loading) {
      loading = this.#load(info, signal);
      this.#models.set(key, loading);
      loading.catch(() => this.#models.delete(key));
    }
    return loading;
  }

  caption(task: Task, watch: Watch): Promise<TaskResult> {
    // The copy may have been loaded under another of its names.
    const named = (done: TaskResult): TaskResult => ({ ...done, caption: { ...done.caption, model: task.model.name } });
    const result = this.#caption(task, watch).then(named);
    this.#running.add(result);
    return result.finally(() => this.#running.delete(result));
  }

  async close(): Promise<void> {
    // An aborted call ends only after the pass that it is in, which still reads the weights.
    await Promise.allSettled(this.#running);
    const loads = await Promise.allSettled(this.#models.values());
    this.#models.clear();
    await Promise.all(loads.map((load) => load.status === "fulfilled" && load.value.model.close()));
  }

  async #load(info: ModelInfo, signal?: AbortSignal): Promise<Loaded> {
    if (info.pivot) await this.load(info.pivot, signal);
    const model = await loadModel(info, { ...this.#options, signal });
    return { model, recent: new LRUCache({ max: this.#options.encodings }) };
  }

  async #caption({ model, image, request }: Task, watch: Watch): Promise<TaskResult> {
    const [encoded, reused] = await this.#encode(model, image, watch.signal);
    return { caption: await encoded.caption(request, watch), reused };
  }

  async #encode(info: ModelInfo, image: ImageFile, signal?: AbortSignal): Promise<[EncodedImage, reused: boolean]> {
    const { model, recent } = await this.load(info, signal);
    signal?.throwIfAborted();
    if (info.pivot) {
      const [pivoted, reused] = await this.#encode(info.pivot, image, signal);
      return [await model.encode(image, pivoted), reused];
    }
    const hash = contentHash(image.bytes);
    // A failure names the file of the call that met it, so a call that only waited for it tries for itself.
    const kept = recent.has(hash) ? await recent.get(hash)?.catch(() => undefined) : undefined;
    if (kept) return [kept, true];
    const encoding = model.encode(image);
    recent.set(hash, encoding);
    encoding.catch(() => recent.delete(hash));
    return [await encoding, false];
  }
}
