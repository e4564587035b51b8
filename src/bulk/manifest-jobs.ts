import { CutlineError } from "../core/errors.js";
import type { RawControls } from "../datasets/cells.js";
import { isRegularFile, type ManifestRow, readManifest } from "../datasets/manifest.js";
import type { ColumnMap } from "../datasets/manifest-columns.js";
import { place } from "../datasets/place.js";
import { checked, type Job } from "./job.js";

/**
 * A job for every row, with `defaults` for what the row leaves unset. The whole manifest is read once first, so that a
 * fault near its end stops the run now rather than hours into it.
 */
export async function manifestJobs(
  path: string,
  columns: ColumnMap,
  defaults: RawControls,
): Promise<{ jobs: AsyncGenerator<Job>; total: number }> {
  const rereadable = isRegularFile(path);
  const kept: ManifestRow[] = [];
  let total = 0;
  for await (const row of readManifest(path, columns)) {
    total++;
    if (!rereadable) kept.push(row);
  }
  async function* jobs(): AsyncGenerator<Job> {
    for await (const row of rereadable ? readManifest(path, columns) : kept) yield toJob(path, row, defaults);
  }
  return { jobs: jobs(), total };
}

function toJob(manifest: string, row: ManifestRow, defaults: RawControls): Job {
  const { file, fields } = row;
  if ("error" in row) return { file, fields, error: row.error };
  const job = { file, fields, place: place(manifest, row.line) };
  try {
    return { ...job, source: row.path, controls: checked(withDefaults(row.controls, defaults)) };
  } catch (error) {
    if (!(error instanceof CutlineError)) throw error;
    return { ...job, error };
  }
}

function withDefaults(row: RawControls, defaults: RawControls): RawControls {
  // `words` and `level` are two ways to say one thing, so a row that uses either replaces both.
  const { words, level, ...others } = defaults;
  const controls = { ...("words" in row || "level" in row ? others : defaults), ...row };
  for (const name of ["mention", "avoid"] as const) {
    if (row[name] && defaults[name]) controls[name] = [...new Set([defaults[name], row[name]].flat())];
  }
  return controls;
}
