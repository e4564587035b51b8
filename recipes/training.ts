import { existsSync, readFileSync } from "node:fs";
import { copyFile, mkdir, readdir } from "node:fs/promises";
import { join } from "node:path";
import type { ExpandOptions } from "../src/apps/expand/run.js";
import { expand } from "../src/apps/expand/run.js";
import type { TrainFlags } from "../src/cli/train.js";
import { runTrain } from "../src/cli/train-run.js";
import { writeAtomic } from "../src/core/atomic.js";
import { shippedFolder } from "../src/models/registry.js";
import type { Places } from "./report.js";

/** A row of a data set, with its photo's whole path. */
export interface Text {
  readonly file_name: string;
  readonly text: string;
}

/** The fullest walks, since these graphs are small beside Visual Genome's. */
const EXPLORATION = { saliency: 1, children: 5, attributes: 3 };

export function writeRows(path: string, rows: readonly object[]): Promise<void> {
  return writeAtomic(
    path,
    rows.map((row) => `${JSON.stringify(row)}\n`),
  );
}

export function readRows<Row>(path: string): Row[] {
  return readFileSync(path, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

/** Runs `cutline expand --parse-trusted` on the photos of `known`, unless its output is there already. */
export async function expandOnce(
  graphs: readonly string[],
  known: readonly Text[],
  options: ExpandOptions,
): Promise<Text[]> {
  if (!existsSync(options.out)) {
    const trusted = `${options.out}.known.jsonl`;
    await writeRows(trusted, known);
    await expand(graphs, { ...EXPLORATION, ...options, trusted, parseTrusted: true, onStatus: console.error });
  }
  return readRows(options.out);
}

/** Writes the extended data of a shipped model, two sentences and a paragraph for each COCO photo, and gives its path. */
export async function extendedOnce(name: string, known: readonly Text[], places: Places): Promise<string> {
  const { data, photos: images, work, threads } = places;
  const made = (paragraph: boolean, count: number): Promise<Text[]> => {
    const out = join(work, `${name}-${paragraph ? "paragraphs" : "sentences"}.jsonl`);
    return expandOnce([join(data, "coco/instances_train.json.gz")], known, { images, paragraph, count, out, threads });
  };
  const path = join(work, `${name}-extended.jsonl`);
  await writeRows(path, [...(await made(false, 2)), ...(await made(true, 1))]);
  return path;
}

/** Runs `cutline train` on `rows`, which are written beside the model folder, unless that is finished already. */
export async function trainOnce(
  rows: () => readonly object[] | Promise<readonly object[]>,
  flags: TrainFlags,
): Promise<void> {
  if (existsSync(join(flags.out, "config.json"))) return;
  await writeRows(`${flags.out}.jsonl`, await rows());
  const code = await runTrain(`${flags.out}.jsonl`, flags);
  if (code !== 0) process.exit(code);
}

/** Copies a model into the folder that the shipped `name` means, where its card is kept as it is. */
export async function ship(folder: string, name: string): Promise<void> {
  const target = shippedFolder(name) as string;
  await mkdir(target, { recursive: true });
  for (const file of await readdir(folder)) {
    if (/\.(json|safetensors|svg)$/.test(file)) await copyFile(join(folder, file), join(target, file));
  }
}
