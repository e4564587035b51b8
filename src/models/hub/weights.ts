import { basename, resolve } from "node:path";
import { CutlineError } from "../../core/errors.js";
import { verify } from "./checksums.js";
import type { PinnedRepo } from "./pins.js";

/** Where a repository's files may lie in a user's folder. The last layout is that of the Hugging Face cache. */
function layouts({ repo, revision }: PinnedRepo): string[] {
  return [repo, basename(repo), ".", `models--${repo.replaceAll("/", "--")}/snapshots/${revision}`];
}

/** Finds a pinned file in a folder that the user named, and writes nothing there. */
export async function findInFolder(
  folder: string,
  pin: PinnedRepo,
  file: string,
  cache: string,
  signal?: AbortSignal,
): Promise<string> {
  const pinned = pin.files[file];
  let different: string | undefined;
  for (const layout of layouts(pin)) {
    const path = resolve(folder, layout, file);
    const verdict = await verify(path, pinned, cache, signal);
    if (verdict === "intact") return path;
    if (verdict === "different") different ??= path;
  }
  const source = `https://huggingface.co/${pin.repo}/resolve/${pin.revision}/${file}`;
  if (different) {
    const expected = `${file} of ${pin.repo} (${pinned.size} bytes, SHA-256 ${pinned.sha256})`;
    throw new CutlineError("checksum_mismatch", `${different} is not ${expected}. Get that file from ${source}`);
  }
  const message = `The weights folder ${folder} has no ${file}, directly or under ${pin.repo}`;
  throw new CutlineError("file_not_found", `${message}. Get that file from ${source}`);
}
