import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, expect, it } from "vitest";
import { MAX_IMAGE_BYTES } from "../../src/images/limits.js";
import { type ImageSource, readImage, readImageStream } from "../../src/images/source.js";

const folder = mkdtempSync(join(tmpdir(), "cutline-source-"));
const path = join(folder, "a 100% café #1.jpg");
const content = Uint8Array.of(1, 2, 3);
writeFileSync(path, content);
afterAll(() => rmSync(folder, { recursive: true }));

it.each<[string, ImageSource, string]>([
  ["a path", path, path],
  ["a file: URL", pathToFileURL(path), path],
  ["a file: URL in a string", pathToFileURL(path).href, path],
  ["a Uint8Array", content, "the image"],
  ["an ArrayBuffer", content.buffer, "the image"],
  ["a Blob", new Blob([content]), "the image"],
  ["a File", new File([content], "upload.png"), "upload.png"],
])("%s gives its bytes and a name", async (_, source, name) => {
  const image = await readImage(source);
  expect([[...image.bytes], image.name]).toEqual([[1, 2, 3], name]);
});

it.each<[string, unknown, string, string]>([
  ["a missing file", join(folder, "gone.jpg"), "file_not_found", "gone.jpg: no such file"],
  ["a folder", folder, "file_unreadable", "it is a folder"],
  ["a web address", "http://localhost/a.jpg", "invalid_argument", "does not fetch"],
  ["a data: URL", "data:image/png;base64,AAAA", "invalid_argument", "pass the bytes"],
  ["an empty path", "", "invalid_argument", "empty string"],
  ["undefined", undefined, "invalid_argument", "got undefined"],
  ["a list", [path], "invalid_argument", "got Array"],
])("%s is refused with its cause", async (_, source, code, cause) => {
  const refusal = { name: "CutlineError", code, message: expect.stringContaining(cause) };
  await expect(readImage(source as ImageSource)).rejects.toMatchObject(refusal);
});

it.skipIf(process.platform === "win32")("a pipe with no writer is refused instead of waited for", async () => {
  const pipe = join(folder, "pipe.jpg");
  execFileSync("mkfifo", [pipe]);
  await expect(readImage(pipe)).rejects.toMatchObject({ code: "file_unreadable" });
});

it("a file over the byte limit is refused", async () => {
  const huge = join(folder, "huge.jpg");
  writeFileSync(huge, "");
  truncateSync(huge, MAX_IMAGE_BYTES + 1);
  await expect(readImage(huge)).rejects.toMatchObject({ code: "image_too_large" });
});

it("an endless stream is cut off at the byte limit", async () => {
  async function* endless(): AsyncGenerator<Uint8Array> {
    const chunk = new Uint8Array(2 ** 20);
    for (;;) yield chunk;
  }
  await expect(readImageStream(endless(), "stdin")).rejects.toMatchObject({ code: "image_too_large" });
});
