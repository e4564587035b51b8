import { constants } from "node:os";

/** A launcher such as npx passes on the signal that the terminal has sent to both, which is no second request. */
const ECHO_MS = 1000;

/** Resolves at SIGTERM or Ctrl-C. A second one ends the process at once. */
export function stopRequest(): Promise<void> {
  let first: number | undefined;
  return new Promise((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM"] as const) {
      process.on(signal, () => {
        first ??= Date.now();
        if (Date.now() - first > ECHO_MS) process.exit(128 + constants.signals[signal]);
        resolve();
      });
    }
  });
}
