export interface PinnedFile {
  sha256: string;
  /** In bytes. */
  size: number;
  /** What to download in place of the whole file, which still serves where it is at hand. */
  excerpt?: Excerpt;
}

/** A run of bytes in a publisher's file. */
export interface Gap {
  start: number;
  length: number;
}

/** A file without one run of its bytes. Some bytes must follow the gap. */
export interface Excerpt {
  /** Its name in the cache and in progress reports. */
  name: string;
  /** Of the bytes before the gap and those after it, joined. */
  sha256: string;
  gap: Gap;
}

/** What a download leaves in the cache. */
export interface StoredFile extends Excerpt {
  size: number;
}

/** Some files of one commit of a Hugging Face repository. */
export interface PinnedRepo {
  repo: string;
  revision: string;
  files: Record<string, PinnedFile>;
}

export function storedAs(pin: PinnedRepo, file: string): StoredFile {
  const { sha256, size, excerpt } = pin.files[file];
  if (excerpt) return { ...excerpt, size: size - excerpt.gap.length };
  return { name: file, sha256, size, gap: { start: 0, length: 0 } };
}
