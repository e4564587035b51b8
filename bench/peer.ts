import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { modelFolder } from "../src/models/registry.js";
import { BACKBONES } from "../src/models/smolvlm/backbones.js";
import { readAdapter } from "../src/models/smolvlm/folder.js";

/** The Python that has `bench/requirements.txt` installed. */
export const PYTHON: string = process.env.PYTHON ?? "python3";

/** A process that answers each line of JSON with one, so that two can be timed in turns while both stay warm. */
export interface WarmProcess {
  ask<T>(request: unknown): Promise<T>;
  close(): void;
}

export function startWarm(command: string, ...args: string[]): WarmProcess {
  const child = spawn(command, args, { stdio: ["pipe", "pipe", "inherit"] });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  return {
    async ask<T>(request: unknown): Promise<T> {
      child.stdin.write(`${JSON.stringify(request)}\n`);
      const { value, done } = await lines.next();
      if (done) throw new Error(`${command} ${args.join(" ")} ended without an answer`);
      return JSON.parse(value);
    },
    close: (): void => void child.stdin.end(),
  };
}

/** Python transformers on the backbone of a SmolVLM model. */
export async function startCaptionPeer(model: string): Promise<WarmProcess> {
  const folder = modelFolder(model);
  const { repo, revision } = folder ? (await readAdapter(folder)).backbone : BACKBONES[model];
  return startWarm(PYTHON, "bench/caption_peer.py", repo, revision);
}

export async function timed<T>(work: () => Promise<T>): Promise<{ seconds: number; result: T }> {
  const start = performance.now();
  const result = await work();
  return { seconds: (performance.now() - start) / 1000, result };
}

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}
