import { isUtf8 } from "node:buffer";
import type { Dirent, Stats } from "node:fs";
import { lstat, readdir, stat } from "node:fs/promises";
import { basename, sep } from "node:path";
import { CutlineError, fileError, systemCode } from "../core/errors.js";
import { imageFormat, isImageName, SIGNATURE_BYTES } from "../images/formats.js";
import { type ImageSource, readImageFile, readImageStream, readStart } from "../images/source.js";

/** One image to caption, or the reason why there is none. `file` is the name to report it under. */
export type Input = { file: string; source: ImageSource } | { file: string; error: CutlineError };

type OnSkip = (path: string) => void;

/** What systems leave beside photos. Some of it is named like an image, or holds thumbnails. */
const CLUTTER = /^(\._.*|\.DS_Store|Thumbs\.db|desktop\.ini)$/is;
const CLUTTER_FOLDERS = /^(\..*|__MACOSX|@eaDir|\$RECYCLE\.BIN|System Volume Information)$/s;

/** Camera raw files start like a TIFF, but a TIFF reader finds only a thumbnail or sensor data in them. */
const CAMERA_RAW = /\.(3fr|arw|cr2|dng|erf|iiq|nef|nrw|pef|sr2|srw)$/i;

/**
 * Expands files, folders, globs and "-" (stdin) into images, in a stable order. A problem with one input becomes an
 * error item, and the search goes on. `onSkip` hears of everything that a folder or glob holds and that is no image.
 */
export async function* findInputs(paths: readonly string[], onSkip: OnSkip = () => undefined): AsyncGenerator<Input> {
  let stdin: Input | undefined;
  for (const path of paths) {
    if (path === "-") {
      stdin ??= await loaded(path, readStdin());
      yield stdin;
    } else if (await isGlob(path)) {
      yield* matching(path, onSkip);
    } else if ((await stat(path).catch(() => undefined))?.isDirectory()) {
      yield* walk(Buffer.from(path), [], onSkip);
    } else {
      yield { file: path, source: path };
    }
  }
}

async function readStdin(): Promise<Uint8Array> {
  if (process.stdin.isTTY) {
    throw new CutlineError("file_unreadable", "Cannot read stdin: it is a terminal. Pipe an image in, or name a file");
  }
  return readImageStream(process.stdin, "stdin");
}

/** A path that exists is never a pattern, and neither is a URL with a query. */
async function isGlob(path: string): Promise<boolean> {
  if (!/[*?]|\[.+\]|\{.+\}/s.test(path) || /^[a-z]{2,}:\/\//i.test(path)) return false;
  return (await lstat(path).catch(() => undefined)) === undefined;
}

async function* matching(pattern: string, onSkip: OnSkip): AsyncGenerator<Input> {
  yield { file: pattern, error: fileError("read", pattern, onSkip) };
}

/** Paths are bytes here, because a name that is not UTF-8 does not survive a trip through a string. */
async function* walk(folder: Buffer, ancestors: readonly string[], onSkip: OnSkip): AsyncGenerator<Input> {
  let identity: string;
  let entries: Dirent<Buffer>[];
  try {
    const { dev, ino } = await stat(folder, { bigint: true });
    identity = `${dev}:${ino}`;
    // Some network and FAT file systems number every file 0.
    if (ino !== 0n && ancestors.includes(identity)) {
      throw new CutlineError("file_unreadable", `Cannot read ${folder}: symbolic links form a loop`);
    }
    entries = await readdir(folder, { withFileTypes: true, encoding: "buffer" });
  } catch (error) {
    yield failed(folder.toString(), error);
    return;
  }
  const prefix = folder.toString().endsWith(sep) ? folder : Buffer.concat([folder, Buffer.from(sep)]);
  for (const entry of entries.sort((a, b) => Buffer.compare(a.name, b.name))) {
    yield* visit(Buffer.concat([prefix, entry.name]), entry, [...ancestors, identity], onSkip);
  }
}

async function* visit(
  path: Buffer,
  entry: Dirent<Buffer> | undefined,
  ancestors: readonly string[],
  onSkip: OnSkip,
): AsyncGenerator<Input> {
  const file = path.toString();
  const name = basename(file);
  if (CLUTTER.test(name)) return onSkip(file);
  let kind: Dirent<Buffer> | Stats;
  try {
    kind = entry && !entry.isSymbolicLink() ? entry : await stat(path);
  } catch (error) {
    if (systemCode(error) === "ENOENT" && !isImageName(name)) return onSkip(file);
    yield failed(file, error);
    return;
  }
  if (kind.isDirectory() && !CLUTTER_FOLDERS.test(name)) yield* walk(path, ancestors, onSkip);
  else if (!kind.isFile() || !(await seemsImage(path, name))) onSkip(file);
  else yield isUtf8(path) ? { file, source: file } : await loaded(file, readImageFile(path));
}

async function seemsImage(path: Buffer, name: string): Promise<boolean> {
  if (isImageName(name)) return true;
  if (CAMERA_RAW.test(name)) return false;
  const start = await readStart(path, SIGNATURE_BYTES).catch(() => undefined);
  return start !== undefined && imageFormat(start) !== undefined;
}

/** An image that no string path reaches. As a File it keeps its name for errors. */
async function loaded(file: string, bytes: Promise<Uint8Array>): Promise<Input> {
  try {
    return { file, source: new File([await bytes], file === "-" ? "stdin" : file) };
  } catch (error) {
    return failed(file, error);
  }
}

function failed(file: string, error: unknown): Input {
  return { file, error: fileError("read", file, error) };
}
