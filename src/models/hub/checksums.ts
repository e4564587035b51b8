import { createHash } from "node:crypto";
import { createReadStream, existsSync } from "node:fs";
import { mkdir, stat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { fileError, systemCode } from "../../core/errors.js";
import type { PinnedFile } from "./pins.js";

export type Verdict = "intact" | "different" | "missing";

export async function sha256Of(path: string, signal?: AbortSignal): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(path, { highWaterMark: 1 << 20, signal })) hash.update(chunk);
  return hash.digest("hex");
}

/** An empty file, whose presence says that `path` had this checksum at its present size and modification time. */
async function stampOf(path: string, sha256: string, cache: string): Promise<string> {
  const { size, mtimeNs } = await stat(path, { bigint: true });
  return join(cache, "verified", createHash("sha256").update(`${sha256} ${size} ${mtimeNs} ${path}`).digest("hex"));
}

async function leave(stamp: string): Promise<void> {
  try {
    await mkdir(dirname(stamp), { recursive: true });
    await writeFile(stamp, "");
  } catch {
    // A read-only cache costs only another checksum at the next start.
  }
}

/** Spares `verify` from reading a file that the caller has just checked. */
export async function markVerified(path: string, pinned: PinnedFile, cache: string): Promise<void> {
  await leave(await stampOf(path, pinned.sha256, cache));
}

/** Compares a file with its pin, reading it only if it has changed since it last passed. */
export async function verify(path: string, pinned: PinnedFile, cache: string, signal?: AbortSignal): Promise<Verdict> {
  try {
    if ((await stat(path)).size !== pinned.size) return "different";
    const stamp = await stampOf(path, pinned.sha256, cache);
    if (existsSync(stamp)) return "intact";
    if ((await sha256Of(path, signal)) !== pinned.sha256) return "different";
    await leave(stamp);
    return "intact";
  } catch (error) {
    signal?.throwIfAborted();
    if (systemCode(error) === "ENOENT" || systemCode(error) === "ENOTDIR") return "missing";
    throw fileError("read", path, error);
  }
}
