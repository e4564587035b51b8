import { mkdir, readdir, utimes, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { expect, test, vi } from "vitest";
import { cacheRoot, fetchPinned } from "../../../src/models/hub/files.js";
import { CONTENT, FILE, PIN, sending, startHub, temporaryFolder } from "./loopback.js";

async function prepare(layout: string, content: Buffer = CONTENT) {
  const hub = await startHub(sending());
  const options = { cacheDir: await temporaryFolder(), weights: await temporaryFolder() };
  const path = join(options.weights, layout, FILE);
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, content);
  return { hub, options, path };
}

test("the cache is the option, else CUTLINE_CACHE, else under the platform's cache folder", async () => {
  await startHub(sending());
  vi.stubEnv("XDG_CACHE_HOME", resolve("platform"));
  expect(cacheRoot()).toBe(resolve("platform/cutline"));
  vi.stubEnv("CUTLINE_CACHE", "variable");
  expect(cacheRoot()).toBe(resolve("variable"));
  expect(cacheRoot("option")).toBe(resolve("option"));
});

test.each([".", "tiny", "acme/tiny", "models--acme--tiny/snapshots/0123abcd"])(
  "weights under %s are used in place, with no request and no write to their folder",
  async (layout) => {
    const { hub, options, path } = await prepare(layout);
    const before = await readdir(options.weights, { recursive: true });
    expect(await fetchPinned(PIN, options)).toEqual({ [FILE]: path });
    expect(await readdir(options.weights, { recursive: true })).toEqual(before);
    expect(hub.requests).toEqual([]);
  },
);

test("CUTLINE_WEIGHTS names the folder, which works even when the cache cannot be written", async () => {
  const { options, path } = await prepare(".");
  vi.stubEnv("CUTLINE_WEIGHTS", options.weights);
  expect(await fetchPinned(PIN, { cacheDir: join(path, "cache") })).toEqual({ [FILE]: path });
});

test("another repository's file of the same name is passed over", async () => {
  const { options, path } = await prepare(".");
  await mkdir(join(options.weights, "tiny"));
  await writeFile(join(options.weights, "tiny", FILE), "another publisher's tiny");
  expect(await fetchPinned(PIN, options)).toEqual({ [FILE]: path });
});

test("a file is read again only once its modification time changes", async () => {
  const { options, path } = await prepare(".");
  await utimes(path, 1000, 1000);
  await fetchPinned(PIN, options);
  await writeFile(path, Buffer.alloc(CONTENT.length));
  await utimes(path, 1000, 1000);
  expect(await fetchPinned(PIN, options)).toEqual({ [FILE]: path });
  await utimes(path, 2000, 2000);
  await expect(fetchPinned(PIN, options)).rejects.toMatchObject({
    code: "checksum_mismatch",
    message: expect.stringContaining(path),
  });
});

test("a folder without the file says where to get it, and nothing is downloaded", async () => {
  const { hub, options } = await prepare("elsewhere");
  await expect(fetchPinned(PIN, options)).rejects.toMatchObject({
    code: "file_not_found",
    message: expect.stringContaining("acme/tiny/resolve/0123abcd/model.safetensors"),
  });
  expect(hub.requests).toEqual([]);
});
