import { openModel } from "../bulk/pool.js";
import { work } from "../bulk/queue/work.js";
import { CutlineError } from "../core/errors.js";
import { precisionOf } from "../models/engine.js";
import { LaneLost } from "../models/lane/lane.js";
import { checkOptions, ENGINE_FIELDS, type LoadOptions } from "../models/load-options.js";
import { engineOptions } from "./engine-flags.js";
import { Progress } from "./progress.js";
import type { WorkerFlags } from "./worker.js";

/** npx repeats a signal that the terminal has already sent, so a second one counts only after this long. */
const ECHO_MS = 1000;

/** Aborts at SIGTERM or Ctrl-C. Soon after, those signals end the process again. */
function stopSignal(): AbortSignal {
  const controller = new AbortController();
  const stop = (): void => {
    controller.abort();
    setTimeout(() => process.off("SIGINT", stop).off("SIGTERM", stop), ECHO_MS).unref();
  };
  process.on("SIGINT", stop).on("SIGTERM", stop);
  return controller.signal;
}

/** Runs `cutline worker` until it is told to stop. */
export async function runWorker(flags: WorkerFlags): Promise<void> {
  const progress = new Progress();
  const signal = stopSignal();
  const onStatus = (message: string): void => progress.note(message);
  const engine: LoadOptions = {
    ...{ ...engineOptions(flags), signal, onStatus },
    onProgress: (download) => progress.download(download),
  };
  checkOptions(engine, ENGINE_FIELDS);
  signal.addEventListener("abort", () => progress.note("Stopping, once the running jobs are done"));
  try {
    await work(flags.queue, {
      ...{ model: flags.model, precision: precisionOf(engine), takeoverSeconds: flags.takeover, signal, onStatus },
      load: (model) => openModel({ ...engine, model }),
    });
  } catch (error) {
    if (signal.aborted) return;
    throw error instanceof LaneLost ? new CutlineError("invalid_model", `${error.message} while it loaded`) : error;
  } finally {
    progress.clear();
  }
}
