import { existsSync } from "node:fs";
import { isAbsolute, join, posix } from "node:path";
import { CutlineError } from "../core/errors.js";

export function isUrl(written: string): boolean {
  return /^[a-z][a-z\d+.-]+:\/\//i.test(written);
}

/** The form in which paths are compared: .\café.jpg and café.jpg are one file, however the accent is stored. */
export function plainPath(written: string): string {
  const file = written.replaceAll("\\", "/");
  return (/\.\/|\/\//.test(file) ? posix.normalize(file) : file).normalize();
}

/** Finds the image that a data file names, though that file may have been written on another system. */
export function imagePath(folder: string, written: string): string {
  if (isUrl(written)) {
    throw new CutlineError("invalid_data", `${written} is a URL. Download the image, and give its path.`);
  }
  const locate = (path: string): string => (isAbsolute(path) ? path : join(folder, path));
  const slashed = written.replaceAll("\\", "/");
  // macOS and Windows store accents differently. The name as written is first: on Linux it may really hold a backslash.
  const spellings = [...new Set([written, slashed, slashed.normalize("NFC"), slashed.normalize("NFD")])].map(locate);
  return (spellings.length > 1 && spellings.find(existsSync)) || locate(slashed);
}
