import { randomUUID } from "node:crypto";
import { mkdir, open, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { fileError } from "./errors.js";

type Chunk = string | Uint8Array;

/** Replaces `path` in one step, so that a reader or a crash finds the old file or the new one, never a part. */
export async function writeAtomic(
  path: string,
  data: Chunk | Iterable<Chunk> | AsyncIterable<Chunk>,
  signal?: AbortSignal,
): Promise<void> {
  const temporary = join(dirname(path), `.${randomUUID()}.part`);
  try {
    await mkdir(dirname(path), { recursive: true });
    const file = await open(temporary, "wx");
    try {
      await writeFile(file, data, { signal });
      await file.sync();
    } finally {
      await file.close();
    }
    await rename(temporary, path);
  } catch (error) {
    await rm(temporary, { force: true }).catch(() => undefined);
    signal?.throwIfAborted();
    throw fileError("write", path, error);
  }
}

/** Whether a file's name is that of a write that was killed halfway. */
export function isLeftover(name: string): boolean {
  return /^\.[\da-f-]{36}\.part$/.test(name);
}
