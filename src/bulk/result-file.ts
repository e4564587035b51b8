import { constants } from "node:fs";
import { type FileHandle, mkdir, open, rm } from "node:fs/promises";
import { dirname } from "node:path";
import { CutlineError, fileError } from "../core/errors.js";
import { replacedSize, unwritable } from "../datasets/replaceable.js";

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
      const size = await replacedSize(path, inputs, { name: "JSON lines", start: /^\{/ });
      if (size && !overwrite) {
        throw unwritable(path, "it already exists. Choose another name, or add --overwrite to replace it");
      }
      await mkdir(dirname(path), { recursive: true });
      const file = await open(path, constants.O_WRONLY | constants.O_CREAT);
      return new ResultFile(path, file, size === undefined);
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
