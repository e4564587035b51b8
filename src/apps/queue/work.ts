import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { Redis } from "ioredis";
import { type BulkCaptioner, Captioner } from "../../captioner/captioner.js";
import { checkOptions, LOAD_FIELDS, type LoadOptions } from "../../captioner/load-options.js";
import { messageOf } from "../../core/errors.js";
import { precisionOf } from "../../models/engine.js";
import type { ModelInfo } from "../../models/model.js";
import { candidatesFor, modelDigest, namedModels } from "../../models/registry.js";
import { connect, isRefusal, parseAddress, redisError, reportOutages, withinGrace } from "./connection.js";
import { Consumer, type ConsumerOptions } from "./consumer.js";
import type { Offer } from "./presence.js";
import { register, unregister } from "./presence.js";
import { RELEASE, Store, VERSION } from "./store.js";

export interface WorkOptions {
  /** How soon this worker's jobs go to another if it dies. */
  readonly takeoverSeconds: number;
  /** Its `caption` must leave the event loop free, or the jobs' locks lapse. The default has worker processes. */
  load?(model: ModelInfo): Promise<BulkCaptioner>;
}

type ServingOptions = ConsumerOptions & Required<WorkOptions> & { readonly precision: string };

/** How long a model that failed is left alone. */
const RETRY_MS = 60_000;

/** A model that a worker offers, loaded or not. No job is taken until it is loaded. */
class ServedModel {
  readonly #model: ModelInfo;
  readonly #identity: Pick<Offer, "name" | "digest" | "precision">;
  readonly #store: Store;
  readonly #options: ServingOptions;
  #consumer?: Consumer;
  #change?: Promise<void>;
  #closed = false;
  #fault?: { readonly cause: string; readonly at: number };

  constructor(redis: Redis, model: ModelInfo, digest: string, options: ServingOptions) {
    // The digest is checked at every load, so also when a worker process starts again after the folder was retrained.
    this.#model = { ...model, digest };
    this.#identity = { name: model.name, digest, precision: options.precision };
    this.#store = new Store(redis, { ...this.#identity, release: RELEASE });
    this.#options = options;
  }

  get offer(): Offer {
    return { ...this.#identity, seats: this.#consumer?.slots ?? 0, fault: this.#fault?.cause };
  }

  async open(): Promise<void> {
    this.#consumer = new Consumer(this.#store, await this.#options.load(this.#model), this.#options);
    this.#fault = undefined;
  }

  /** Starts to load the model if jobs wait for it, or to unload it if it is broken or has been idle this long. */
  async review(mostIdleSeconds: number): Promise<void> {
    if (this.#change || this.#closed) return;
    const consumer = this.#consumer;
    if (consumer) {
      if (consumer.fault) this.#fail(consumer.fault);
      if (consumer.fault || (consumer.idleSeconds > mostIdleSeconds && !(await this.#store.hasWork()))) this.unload();
      else if (consumer.idleSeconds < 2) await this.#store.tidy();
    } else if (Date.now() - (this.#fault?.at ?? 0) > RETRY_MS && (await this.#store.hasWork())) {
      if (this.#closed) return;
      this.#options.onStatus?.(`Loading ${this.#identity.name}`);
      this.#begin(this.open());
    }
  }

  /** Starts to unload the model. */
  unload(): void {
    if (this.#change || !this.#consumer) return;
    this.#begin(this.#consumer.close());
    this.#consumer = undefined;
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#change;
    this.unload();
    await this.#change;
  }

  #begin(change: Promise<void>): void {
    this.#change = change
      .catch((error) => this.#fail(messageOf(error)))
      .finally(() => {
        this.#change = undefined;
      });
  }

  #fail(cause: string): void {
    // Stopping a worker breaks off a load, which is no fault.
    if (this.#closed) return;
    this.#fault = { cause, at: Date.now() };
    this.#options.onStatus?.(`warning: taking no jobs for ${this.#identity.name} for a minute: ${cause}`);
  }
}

const ROUND_MS = 1000;
const LEAST_LISTED_SECONDS = 5;
const MOST_IDLE_SECONDS = 60;

/**
 * Captions the queue's images until `engine.signal` aborts, and then finishes those that are running. `engine.model` is
 * loaded at once. With none, each shipped model is loaded while it has jobs. Only what goes wrong at the start is thrown.
 */
export async function work(
  url: string,
  engine: LoadOptions & { signal: AbortSignal },
  options: WorkOptions,
): Promise<void> {
  checkOptions(engine, LOAD_FIELDS);
  const { model, signal, onStatus } = engine;
  const candidates = await candidatesFor(engine);
  const load = (info: ModelInfo): Promise<Captioner> =>
    Captioner.open({ ...engine, workers: "auto" }, { candidates: [info] });
  const address = parseAddress(url);
  const redis = await connect(address, signal);
  const stopped = signal.aborted ? Promise.resolve() : once(signal, "abort");
  const id = randomUUID();
  const models: ServedModel[] = [];
  let refusal: string | undefined;

  const announce = (): Promise<void> => {
    const entry = { version: VERSION, release: RELEASE, offers: models.map(({ offer }) => offer) };
    return register(redis, id, entry, Math.max(options.takeoverSeconds, LEAST_LISTED_SECONDS));
  };
  // BullMQ would ask again without a pause. The models are loaded again once Redis takes a write.
  const onRefusal = (error: unknown): void => {
    const { message } = redisError(address, error);
    if (message !== refusal) onStatus?.(`warning: ${message}`);
    refusal = message;
    for (const served of models) served.unload();
  };
  const poll = async (): Promise<void> => {
    while (!signal.aborted) {
      try {
        await announce();
        refusal = undefined;
        for (const served of models) await served.review(model ? Infinity : MOST_IDLE_SECONDS);
        await sleep(ROUND_MS, undefined, { signal });
      } catch (error) {
        if (isRefusal(error)) onRefusal(error);
        await sleep(ROUND_MS, undefined, { ref: false });
      }
    }
  };

  try {
    reportOutages(redis, address.shown, onStatus);
    const serving = { load, ...options, precision: precisionOf(engine), onStatus, onRefusal };
    for (const info of model ? candidates : (await namedModels()).filter(({ aliasOf }) => !aliasOf)) {
      models.push(new ServedModel(redis, info, await modelDigest(info), serving));
    }
    // Before the model loads, so that a Redis which takes no writes is found out before a long download.
    await Promise.race([announce(), stopped]);
    if (model) await models[0].open();
    signal.throwIfAborted();
    onStatus?.(`Serving ${models.map(({ offer }) => offer.name).join(", ")} from ${address.shown}`);
    await Promise.race([poll(), stopped]);
  } catch (error) {
    throw isRefusal(error) ? redisError(address, error) : error;
  } finally {
    await Promise.all([withinGrace(unregister(redis, id)), ...models.map((served) => served.close())]);
    redis.disconnect();
  }
}
