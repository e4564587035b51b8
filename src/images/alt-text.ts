import type { Stats } from "node:fs";
import { mkdtemp, readFile, realpath, rm, stat, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CutlineError, fileError, messageOf } from "../core/errors.js";
import { checkReplaceable, replaceImage } from "./alt-text-file.js";
import type { Tool } from "./alt-text-tool.js";
import { type Alternatives, codeOf, readAlternatives, writeAlternative } from "./alt-text-xmp.js";
import { imageFormat } from "./formats.js";
import { imageError } from "./limits.js";
import { readImageFile } from "./source.js";

/** IPTC's limit for the field, counted here in code points. */
export const ALT_TEXT_CHARS = 250;

/** An image, with the private copy that ExifTool works on. */
interface Draft {
  tool: Tool;
  copy: string;
  /** The image itself, past any symbolic links. */
  target: string;
  stats: Stats;
  texts: Alternatives;
}

/** Reads and writes IPTC's Alt Text (Accessibility) field. ExifTool starts at the first call, and runs until `close`. */
export class AltTextEditor {
  private tool?: Promise<Tool>;
  /** The last call under way on each file, so that two languages written at once both arrive. */
  private readonly turns = new Map<string, Promise<unknown>>();
  private readonly calls = new Set<Promise<unknown>>();

  /** Throws if ExifTool cannot run on this machine, which would fail every image. */
  async check(): Promise<void> {
    await this.started();
  }

  /** The image's alt text in `lang`. If it has none and cannot be given any, this throws what `write` would. */
  existing(path: string, lang: string): Promise<string | undefined> {
    return this.edit(path, async ({ tool, copy, target, stats, texts }) => {
      const code = codeOf(texts, lang);
      if (code) return texts.get(code);
      await checkReplaceable(target, stats);
      await writeAlternative(tool, copy, texts, lang, "A trial.");
      return undefined;
    });
  }

  /** Replaces the alt text in `lang`, and keeps those in other languages. */
  write(path: string, text: string, lang: string): Promise<void> {
    return this.edit(path, async ({ tool, copy, target, stats, texts }) => {
      const length = [...text].length;
      if (text.trim() === "") throw new Error("the alt text is empty");
      if (length > ALT_TEXT_CHARS)
        throw new Error(`the alt text has ${length} characters, over the limit of ${ALT_TEXT_CHARS}`);
      await checkReplaceable(target, stats);
      const codes = await writeAlternative(tool, copy, texts, lang, text);
      const written = await readAlternatives(tool, copy);
      if (codes.some((code) => written.get(code) !== text)) throw new Error("its metadata cannot hold this alt text");
      await replaceImage(target, await readFile(copy), stats);
    });
  }

  /** Waits for the calls under way, and ends ExifTool. */
  async close(): Promise<void> {
    await Promise.allSettled(this.calls);
    const tool = await this.tool?.catch(() => undefined);
    this.tool = undefined;
    await tool?.close();
  }

  private started(): Promise<Tool> {
    this.tool ??= import("./alt-text-tool.js").then(({ startExifTool }) => startExifTool());
    return this.tool;
  }

  private edit<T>(path: string, work: (draft: Draft) => Promise<T>): Promise<T> {
    const call = this.inTurn(path, work).finally(() => this.calls.delete(call));
    this.calls.add(call);
    return call;
  }

  private async inTurn<T>(path: string, work: (draft: Draft) => Promise<T>): Promise<T> {
    const target = await realpath(path).catch((error) => Promise.reject(fileError("read", path, error)));
    const start = (): Promise<T> => this.onCopy(path, target, work);
    const turn = this.turns.get(target)?.then(start, start) ?? start();
    this.turns.set(target, turn);
    try {
      return await turn;
    } catch (error) {
      throw fileError("write", path, error);
    } finally {
      if (this.turns.get(target) === turn) this.turns.delete(target);
    }
  }

  /** ExifTool trusts an extension and gives meaning to some characters of a name, so it sees only a plainly named copy. */
  private async onCopy<T>(path: string, target: string, work: (draft: Draft) => Promise<T>): Promise<T> {
    const stats = await stat(target);
    const bytes = await readImageFile(path);
    if (bytes.length === 0) throw imageError("empty_image", path, "it is empty");
    const format = imageFormat(bytes);
    if (!format || format === "BMP") {
      const reason = format
        ? "a BMP has no place for it"
        : "it is not a JPEG, PNG, WebP, AVIF, HEIC, GIF or TIFF image";
      throw new CutlineError("unsupported_image", `Cannot write alt text to ${path}: ${reason}`);
    }
    const tool = await this.started();
    const folder = await mkdtemp(join(tmpdir(), "cutline-")).catch((error) =>
      Promise.reject(fileError("write", tmpdir(), error)),
    );
    const copy = join(folder, `image.${format.toLowerCase()}`);
    try {
      await writeFile(copy, bytes);
      return await work({ tool, copy, target, stats, texts: await readAlternatives(tool, copy) });
    } catch (error) {
      // ExifTool ends a complaint with the file's name.
      if (!messageOf(error).endsWith(` - ${copy.replaceAll("\\", "/")}`)) throw error;
      throw new Error(`ExifTool cannot edit it (${messageOf(error).slice(0, -copy.length - 3)})`, { cause: error });
    } finally {
      await rm(folder, { recursive: true, force: true });
    }
  }
}
