import { randomUUID } from "node:crypto";
import type { Stats } from "node:fs";
import { type FileHandle, mkdir, open, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { fileError } from "./errors.js";

type Chunk = string | Uint8Array;

interface Replacing {
  /** The file whose mode and owner the new one takes. */
  readonly like?: Stats;
  /** Runs at the last moment, and throws to keep the old file. */
  confirm?(): Promise<void>;
}

/** Replaces `path` in one step, so that a reader or a crash finds the old file or the new one, never a part. */
export async function writeAtomic(
  path: string,
  data: Chunk | Iterable<Chunk> | AsyncIterable<Chunk>,
  signal?: AbortSignal,
  { like, confirm }: Replacing = {},
): Promise<void> {
  const temporary = join(dirname(path), `.${randomUUID()}.part`);
  try {
    await mkdir(dirname(path), { recursive: true });
    const file = await open(temporary, "wx", like && 0o600);
    try {
      await writeFile(file, data, { signal });
      if (like) await imitate(file, like);
      await file.sync();
    } finally {
      await file.close();
    }
    await confirm?.();
    await rename(temporary, path);
  } catch (error) {
    await rm(temporary, { force: true }).catch(() => undefined);
    signal?.throwIfAborted();
    throw fileError("write", path, error);
  }
}

async function imitate(file: FileHandle, { mode, uid, gid }: Stats): Promise<void> {
  // Only root may give a file away, but a member of its group may keep that.
  await file.chown(uid, gid).catch(() => file.chown(-1, gid).catch(() => undefined));
  // A memory card or a network share may have no permissions to set.
  await file.chmod(mode).catch(() => undefined);
}

/** Whether a file's name is that of a write that was killed halfway. */
export function isLeftover(name: string): boolean {
  return /^\.[\da-f-]{36}\.part$/.test(name);
}
