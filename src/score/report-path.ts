import { stat } from "node:fs/promises";
import { CutlineError, fileError } from "../core/errors.js";
import { readStart } from "../images/source.js";

/** Refuses a report that would replace one of the paths among `inputs`, or anything else that is no web page. */
export async function checkReportPath(path: string, inputs: readonly unknown[]): Promise<void> {
  if (!/\.html?$/i.test(path)) {
    throw new CutlineError("invalid_argument", `Expected a name ending in .html for the report but received "${path}"`);
  }
  const refusal = (cause: string): CutlineError =>
    new CutlineError("file_unwritable", `Cannot write ${path}: ${cause}`);
  const existing = await stat(path, { bigint: true }).catch(() => undefined);
  if (!existing) return;
  if (!existing.isFile()) throw refusal(existing.isDirectory() ? "it is a folder" : "it is not a regular file");
  for (const input of inputs) {
    const other = typeof input === "string" ? await stat(input, { bigint: true }).catch(() => undefined) : undefined;
    if (other?.dev === existing.dev && other.ino === existing.ino) throw refusal("it is an input of this run");
  }
  const start = await readStart(path, 64).catch((error) => Promise.reject(fileError("write", path, error)));
  // A photo is known by its content, so one that the references name can be called anything.
  if (!/^\uFEFF?\s*(<|$)/.test(start.toString())) {
    throw refusal("it holds something other than a web page. Remove it, or choose another name");
  }
}
