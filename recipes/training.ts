import { existsSync } from "node:fs";
import { copyFile, mkdir, readdir } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { TrainFlags } from "../src/cli/train.js";
import { runTrain } from "../src/cli/train-run.js";
import { writeAtomic } from "../src/core/atomic.js";

/** Runs `cutline train` on `rows`, which are written beside the model folder, unless that is finished already. */
export async function trainOnce(
  rows: () => readonly object[] | Promise<readonly object[]>,
  flags: TrainFlags,
): Promise<void> {
  if (existsSync(join(flags.out, "config.json"))) return;
  const lines = (await rows()).map((row) => `${JSON.stringify(row)}\n`);
  await writeAtomic(`${flags.out}.jsonl`, lines);
  const code = await runTrain(`${flags.out}.jsonl`, flags);
  if (code !== 0) process.exit(code);
}

/** Copies a model into `models/`, where its card is kept as it is. */
export async function ship(folder: string, name: string): Promise<void> {
  const target = fileURLToPath(new URL(`../models/${name}`, import.meta.url));
  await mkdir(target, { recursive: true });
  for (const file of await readdir(folder)) {
    if (/\.(json|safetensors|svg)$/.test(file)) await copyFile(join(folder, file), join(target, file));
  }
}
