import { existsSync } from "node:fs";
import { cp, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { fileError } from "../core/errors.js";
import { isShipped, modelFolder } from "../models/folder.js";

/** The digest of the first release's default weights, whose runs kept no copy of them. */
export const FIRST_DEFAULT = "6525558681118e33";

/**
 * The models that a run starts from. Shipped ones change between releases, so an unfinished run keeps a copy of each
 * in its folder, and goes on from that.
 */
export class Starts {
  readonly #out: string;
  readonly #used = new Set<string>();

  constructor(out: string) {
    this.#out = out;
  }

  #copyOf(model: string): string {
    return join(this.#out, `.${model}`);
  }

  folderOf(model: string): string | undefined {
    if (!isShipped(model)) return modelFolder(model);
    this.#used.add(model);
    return existsSync(this.#copyOf(model)) ? this.#copyOf(model) : modelFolder(model);
  }

  async keep(): Promise<void> {
    for (const model of this.#used) {
      const copy = this.#copyOf(model);
      if (existsSync(copy)) continue;
      try {
        await cp(modelFolder(model) as string, `${copy}.part`, { recursive: true });
        await rename(`${copy}.part`, copy);
      } catch (error) {
        throw fileError("write", copy, error);
      }
    }
  }

  async discard(): Promise<void> {
    for (const model of this.#used) await rm(this.#copyOf(model), { recursive: true, force: true });
  }
}
