import { stat } from "node:fs/promises";
import { CutlineError } from "../core/errors.js";
import { type DatasetOptions, readDataset } from "../datasets/dataset.js";
import { readDatasetFile } from "../datasets/dataset-file.js";
import { readDatasetFolder } from "../datasets/dataset-folder.js";
import { groupRecords } from "../datasets/grouping.js";
import { imageLocator } from "../datasets/image-locator.js";
import { type ImageRecord, warningOf } from "../datasets/records.js";
import { type Asked, askedIn, NOTHING_ASKED } from "./asked.js";
import { append, type Keyed, plainPath } from "./match.js";
import type { Candidate, References, Side } from "./sides.js";

export async function referenceFile(path: string, options: DatasetOptions): Promise<References> {
  const { entries, emptyCaptions, failedRows, warnings } = await readDataset(path, options);
  return { name: path, rows: entries, empty: emptyCaptions + failedRows, warnings };
}

/** Row by row, unlike `readDataset`: a run that asks an image for several lengths needs each line's own request. */
export async function candidateFile(path: string, images?: string): Promise<Side<Candidate>> {
  const folder = path !== "-" && (await stat(path).catch(() => undefined))?.isDirectory();
  const reading = await (folder ? readDatasetFolder : readDatasetFile)(path, new Map());
  const locate = imageLocator(path, reading, images ?? (folder ? path : undefined));
  const { entries, warnings } = groupRecords(path, reading.records, locate);
  const unreadable: string[] = [];
  const lines = new Map<string | undefined, Candidate[]>();
  for (const record of reading.records) {
    const { place, failed = false, captions } = record;
    const rest = { place, failed, skeleton: planOf(record), asked: askedOf(record, unreadable) };
    for (const text of failed ? [""] : captions) append(lines, imageOf(record), { text, ...rest });
  }
  const rows = entries.flatMap(({ id, file, path, place }) => {
    const own = [...new Set([imageOf({ id, file, place }), imageOf({ file, place })])].flatMap(
      (key) => lines.get(key) ?? [],
    );
    const blank: Candidate = { place, text: "", failed: false, asked: NOTHING_ASKED };
    return (own.length > 0 ? own : [blank]).map((line) => ({ ...line, id, file, path }));
  });
  const ignored = warningOf(path, "requests that cannot be read, left out of the control scores", unreadable);
  return { name: path, rows, warnings: [...reading.warnings, ...warnings, ...ignored] };
}

function imageOf({ id, file, place }: Keyed): string {
  if (id) return `id ${id}`;
  return file ? `file ${plainPath(file)}` : `row ${place}`;
}

function askedOf({ fields, place }: ImageRecord, unreadable: string[]): Asked {
  try {
    return askedIn(fields ?? []);
  } catch (error) {
    if (!(error instanceof CutlineError)) throw error;
    unreadable.push(`${place}: ${error.message}`);
    return NOTHING_ASKED;
  }
}

function planOf({ fields }: ImageRecord): string[] | undefined {
  const plan = fields?.get("skeleton");
  return Array.isArray(plan) && plan.every((lemma) => typeof lemma === "string") ? plan : undefined;
}
