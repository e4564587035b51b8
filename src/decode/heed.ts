import { setImmediate } from "node:timers/promises";

/** A model's pass may never yield to the event loop, and an abort can only arrive through it. */
export async function heed(signal?: AbortSignal): Promise<void> {
  if (signal) await setImmediate();
  signal?.throwIfAborted();
}
