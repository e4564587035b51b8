import { randomUUID } from "node:crypto";
import { access, constants, open, readFile, realpath, rename, rm, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { CutlineError, fileError } from "../../core/errors.js";
import { isPageName, type Page, parsePage } from "./page.js";

export interface PageFile extends Page {
  /** As the user named it, and with its links followed. */
  readonly path: string;
  readonly real: string;
}

const MAX_PAGE_MIB = 16;

export async function readPage(path: string): Promise<PageFile> {
  const refusal = (cause: string): CutlineError => new CutlineError("invalid_data", `Cannot read ${path}: ${cause}`);
  let real: string;
  let bytes: Buffer;
  try {
    real = await realpath(path);
    const stats = await stat(real);
    if (!stats.isFile() || !isPageName(path)) throw refusal("expected an HTML or Markdown file, such as .html or .md");
    if (stats.size > MAX_PAGE_MIB * 2 ** 20) throw refusal(`it is larger than ${MAX_PAGE_MIB} MiB`);
    bytes = await readFile(real);
  } catch (error) {
    throw fileError("read", path, error);
  }
  return { ...parsePage(path, bytes), path, real };
}

/** Replaces the page in one step, with its mode and owner, unless it has changed since it was read. */
export async function savePage({ path, real, bytes }: PageFile, edited: Buffer): Promise<void> {
  const temporary = join(dirname(real), `.${randomUUID()}.part`);
  try {
    // A rename would go over a read-only file.
    await access(real, constants.W_OK);
    const { mode, uid, gid } = await stat(real);
    const file = await open(temporary, "wx", 0o600);
    try {
      await file.writeFile(edited);
      // Only root may give a file away, but a member of its group may keep that.
      await file.chown(uid, gid).catch(() => file.chown(-1, gid).catch(() => undefined));
      // A memory card or a network share may have no permissions to set.
      await file.chmod(mode).catch(() => undefined);
      await file.sync();
    } finally {
      await file.close();
    }
    if ((await realpath(path)) !== real || !bytes.equals(await readFile(real))) {
      throw new CutlineError("file_unwritable", `Cannot write ${path}: it changed after it was read. Run again`);
    }
    await rename(temporary, real);
  } catch (error) {
    await rm(temporary, { force: true }).catch(() => undefined);
    throw fileError("write", path, error);
  }
}
