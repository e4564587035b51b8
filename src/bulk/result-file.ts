import { constants } from "node:fs";
import { type FileHandle, mkdir, open, rm, stat } from "node:fs/promises";
import { dirname } from "node:path";
import { CutlineError, fileError } from "../core/errors.js";
import { readStart } from "../images/source.js";

/** A JSON lines file that grows a line at a time, so that a run that is stopped keeps what it finished. */
export class ResultFile {
  readonly #path: string;
  readonly #file: FileHandle;
  readonly #created: boolean;
  #started = false;

  private constructor(path: string, file: FileHandle, created: boolean) {
    this.#path = path;
    this.#file = file;
    this.#created = created;
  }

  /** Proves that `path` can be written, and changes nothing in it. `inputs` are the paths that the run reads. */
  static async open(path: string, inputs: readonly string[], overwrite: boolean): Promise<ResultFile> {
    if (!/\.(jsonl|ndjson)$/i.test(path)) {
      throw new CutlineError(
        "invalid_argument",
        `Expected a name ending in .jsonl or .ndjson for --out, got "${path}"`,
      );
    }
    try {
      const existed = await checkReplaceable(path, inputs, overwrite);
      await mkdir(dirname(path), { recursive: true });
      const file = await open(path, constants.O_WRONLY | constants.O_CREAT);
      return new ResultFile(path, file, !existed);
    } catch (error) {
      throw fileError("write", path, error);
    }
  }

  async write(line: string): Promise<void> {
    try {
      // Earlier results go only now, so that a run that cannot start, such as for a failed download, costs nothing.
      if (!this.#started) await this.#file.truncate();
      this.#started = true;
      await this.#file.writeFile(`${line}\n`);
    } catch (error) {
      throw fileError("write", this.#path, error);
    }
  }

  async close(): Promise<void> {
    const { size } = await this.#file.stat();
    await this.#file.close();
    if (this.#created && size === 0) await rm(this.#path, { force: true });
  }
}

/** Whether the file exists. Throws if it does and must be kept. */
async function checkReplaceable(path: string, inputs: readonly string[], overwrite: boolean): Promise<boolean> {
  const refusal = (cause: string): CutlineError =>
    new CutlineError("file_unwritable", `Cannot write ${path}: ${cause}`);
  const existing = await stat(path, { bigint: true }).catch(() => undefined);
  if (!existing) return false;
  if (!existing.isFile()) throw refusal(existing.isDirectory() ? "it is a folder" : "it is not a regular file");
  for (const input of inputs) {
    const other = await stat(input === "-" ? "/dev/stdin" : input, { bigint: true }).catch(() => undefined);
    if (other?.dev === existing.dev && other.ino === existing.ino) throw refusal("it is an input of this run");
  }
  if (existing.size === 0n) return true;
  // An image is known by its content, so one in a folder or a manifest can have any name, or be linked to from here.
  if (!/^\uFEFF?\s*(\{|$)/.test((await readStart(path, 64)).toString())) {
    throw refusal("it holds something other than JSON lines. Remove it, or choose another name");
  }
  if (!overwrite) throw refusal("it already exists. Choose another name, or add --overwrite to replace it");
  return true;
}
