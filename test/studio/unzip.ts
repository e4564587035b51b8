import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { unzipSync } from "fflate";
import { onTestFinished } from "vitest";

/** Unpacks into a folder that lasts for the test. */
export async function unzipped(zip: Uint8Array): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), "cutline-export-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  for (const [name, bytes] of Object.entries(unzipSync(zip))) {
    await mkdir(dirname(join(folder, name)), { recursive: true });
    await writeFile(join(folder, name), bytes);
  }
  return folder;
}
