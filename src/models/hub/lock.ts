import { mkdir } from "node:fs/promises";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileError, systemCode } from "../../core/errors.js";

/** A killed holder's lock is taken over after this long. A live holder may block its event loop for nearly as long. */
const STALE_MS = 15_000;
const HEARTBEAT_MS = 1000;
const POLL_MS = 100;

async function acquire(path: string, signal?: AbortSignal): Promise<() => Promise<void>> {
  // Importing it installs signal handlers, which a warm start can do without.
  const { lock } = await import("proper-lockfile");
  for (;;) {
    signal?.throwIfAborted();
    try {
      await mkdir(dirname(path), { recursive: true });
      return await lock(path, {
        realpath: false,
        stale: STALE_MS,
        update: HEARTBEAT_MS,
        // The default throws from a timer, which would end the host process.
        onCompromised: (): void => undefined,
      });
    } catch (error) {
      if (systemCode(error) !== "ELOCKED") throw fileError("write", dirname(path), error);
    }
    await sleep(POLL_MS);
  }
}

/**
 * Runs `work` while no other caller, in any process, holds the lock on `path`, which need not exist.
 *
 * A suspended holder loses its lock, so `work` should publish its result atomically. It should also begin by looking
 * for the result, which the previous holder may have made.
 */
export async function withLock<T>(path: string, work: () => T | Promise<T>, signal?: AbortSignal): Promise<T> {
  const release = await acquire(path, signal);
  try {
    return await work();
  } finally {
    await release().catch(() => undefined);
  }
}
