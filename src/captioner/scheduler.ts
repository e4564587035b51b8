import { freemem, totalmem } from "node:os";
import type { Controls } from "../controls/controls.js";
import type { Request } from "../controls/request.js";
import { CutlineError } from "../core/errors.js";
import type { Watch } from "../decode/search.js";
import { type ImageSource, readImage } from "../images/source.js";
import type { ModelInfo } from "../models/model.js";
import type { Outage, Runner, TaskResult } from "./runner.js";
import { WorkerLost } from "./worker-process.js";

/** A call whose controls are checked, and whose model is chosen. */
export interface Call {
  readonly model: ModelInfo;
  readonly image: ImageSource;
  /** What errors call an image that came as bytes. */
  readonly name?: string;
  readonly controls: Controls;
  readonly request: Request;
}

export interface CallHooks extends Watch {
  /** Called when the call stops waiting for its turn. */
  readonly onStart?: () => void;
}

/** Where a `Captioner`'s calls go: to a `Scheduler`, or through a queue to other machines. */
export interface Backend {
  /** How many calls a bulk run should keep under way. */
  readonly capacity: number;
  readonly outage?: Outage;
  load(model: ModelInfo, signal?: AbortSignal): Promise<unknown>;
  caption(call: Call, hooks: CallHooks): Promise<TaskResult>;
  close(): Promise<void>;
}

/** The calls that a worker process takes at once. They share the decoder's passes, and more gain next to nothing. */
export const BATCH_SLOTS = 4;
/** Room for `default`, and a large photo being decoded. */
const WORKER_BYTES = 1.5e9;
const ADVICE = "Fewer threads or workers take less memory";

/** macOS and containers count cached files as memory in use, so there only the total says what can be had. */
export function freeBytes(): number {
  return Math.min(process.platform === "darwin" ? totalmem() / 2 : freemem(), process.constrainedMemory() || Infinity);
}

/** One thread a worker wastes least, so there are fewer workers than threads only where memory or work is short. */
export function workerCount(threads: number, bytes: number, requests: number): number {
  return Math.max(1, Math.floor(Math.min(threads, (0.8 * bytes) / WORKER_BYTES, requests / BATCH_SLOTS)));
}

/** The threads of each worker. */
export function shareThreads(threads: number, workers: number): number[] {
  return Array.from({ length: workers }, (_, worker) => Math.max(1, Math.ceil((threads - worker) / workers)));
}

interface Workload {
  readonly runner: Runner;
  calls: number;
}

interface Waiter {
  readonly image: ImageSource;
  start(workload: Workload): void;
}

/** Starts calls in the order they came, each on the runner that has least to do. An image is read when its call starts. */
export class Scheduler implements Backend {
  readonly capacity: number;
  readonly #slots: number;
  readonly #workloads: readonly Workload[];
  readonly #waiting = new Set<Waiter>();
  #last?: { readonly image: ImageSource; readonly workload: Workload };
  #closed = false;

  /** Each runner takes `slots` calls at once. */
  constructor(runners: readonly Runner[], slots: number) {
    this.#slots = slots;
    this.#workloads = runners.map((runner) => ({ runner, calls: 0 }));
    // Results leave in order, so a slow one holds back those behind it. The spare half keeps the runners fed meanwhile.
    this.capacity = 2 * slots * runners.length;
  }

  get outage(): Outage | undefined {
    return this.#workloads.map(({ runner }) => runner.outage).find(Boolean);
  }

  load(model: ModelInfo, signal?: AbortSignal): Promise<unknown> {
    const load = ({ runner }: Workload): Promise<unknown> =>
      this.#retried(`load the model ${model.name}`, () => runner.load(model, signal));
    return Promise.all(this.#workloads.map(load));
  }

  async caption({ model, image, name, request }: Call, { onStart, ...watch }: CallHooks): Promise<TaskResult> {
    const workload = await this.#turn(image, watch.signal);
    try {
      onStart?.();
      const file = await readImage(image);
      const task = { model, image: { ...file, name: name ?? file.name }, request };
      return await this.#retried(`caption ${task.image.name}`, () => workload.runner.caption(task, watch));
    } finally {
      workload.calls--;
      this.#startWaiters();
    }
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all(this.#workloads.map(({ runner }) => runner.close()));
  }

  #turn(image: ImageSource, signal?: AbortSignal): Promise<Workload> {
    signal?.throwIfAborted();
    return new Promise((resolve, reject) => {
      const waiter = { image, start: resolve };
      signal?.addEventListener("abort", () => this.#waiting.delete(waiter) && reject(signal.reason));
      this.#waiting.add(waiter);
      this.#startWaiters();
    });
  }

  #startWaiters(): void {
    for (const waiter of this.#waiting) {
      const workload = this.#workloadFor(waiter.image);
      if (!workload) return;
      workload.calls++;
      this.#last = { image: waiter.image, workload };
      this.#waiting.delete(waiter);
      waiter.start(workload);
    }
  }

  #workloadFor(image: ImageSource): Workload | undefined {
    // Calls on one image follow it to the runner that has encoded it, until that runner is far behind the others.
    const same = this.#workloads.length > 1 && this.#last?.image === image ? this.#last.workload : undefined;
    if (same && same.calls < 3 * this.#slots) return same;
    const least = this.#workloads.reduce((best, each) => (each.calls < best.calls ? each : best));
    return least.calls < this.#slots ? least : undefined;
  }

  /** Work whose process is lost gets one more try, in a new process. */
  async #retried<T>(action: string, work: () => Promise<T>): Promise<T> {
    for (let tries = 1; ; tries++) {
      try {
        return await work();
      } catch (error) {
        if (!(error instanceof WorkerLost)) throw error;
        if (tries === 1 && !this.#closed) continue;
        throw new CutlineError("process_lost", `Cannot ${action}, in two tries. ${error.message}. ${ADVICE}`);
      }
    }
  }
}
