import { createHash } from "node:crypto";
import { mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import { type DownloadProgress, fetchPinned, type HubOptions, type PinnedRepo } from "../../../src/models/hub/files.js";
import { answering, CONTENT, cachedFile, FILE, PIN, sending, startHub, temporaryFolder } from "./loopback.js";

const NAME = "tail.bin";
const KEPT = Buffer.concat([CONTENT.subarray(0, 1000), CONTENT.subarray(150_000)]);
const [HEAD, TAIL] = ["bytes=0-999", "bytes=150000-"];
const excerpt = {
  name: NAME,
  sha256: createHash("sha256").update(KEPT).digest("hex"),
  gap: { start: 1000, length: 149_000 },
};
const EXCERPTED: PinnedRepo = { ...PIN, files: { [FILE]: { ...PIN.files[FILE], excerpt } } };
let cacheDir: string;
let folder: string;

beforeEach(async () => {
  cacheDir = await temporaryFolder();
  folder = dirname(cachedFile(cacheDir));
  await mkdir(folder, { recursive: true });
});

async function fetchPath(options: HubOptions = {}): Promise<string> {
  return (await fetchPinned(EXCERPTED, { cacheDir, ...options }))[FILE];
}

async function expectExcerpt(options: HubOptions = {}): Promise<void> {
  expect(await fetchPath(options)).toBe(join(folder, NAME));
  expect((await readFile(join(folder, NAME))).equals(KEPT)).toBe(true);
}

async function expectFailure(code: string, message: RegExp, options: HubOptions = {}): Promise<void> {
  await expect(fetchPath(options)).rejects.toMatchObject({ code, message: expect.stringMatching(message) });
}

test("only the bytes around the gap are fetched, once, and they serve offline", async () => {
  const hub = await startHub(sending());
  await expectExcerpt();
  await expectExcerpt({ offline: true });
  expect(hub.ranges()).toEqual([HEAD, TAIL]);
  expect(await readdir(folder)).toEqual([NAME]);
});

test.each([
  ["honours", sending(), 2],
  ["ignores", answering(200, {}, CONTENT), 1],
])("progress rises to the excerpt's size when the server %s Range", async (_, reply, requests) => {
  const hub = await startHub(reply);
  const seen: DownloadProgress[] = [];
  await expectExcerpt({ onProgress: (progress) => seen.push(progress) });
  const received = seen.map((progress) => progress.received);
  expect(received).toEqual(received.toSorted((a, b) => a - b));
  expect(seen.at(-1)).toEqual({ file: NAME, received: 51_000, total: 51_000 });
  expect(hub.requests).toHaveLength(requests);
});

test.each([
  ["ends before the gap", KEPT.subarray(0, 700), ["bytes=700-999", TAIL]],
  ["ends at the gap", KEPT.subarray(0, 1000), [TAIL]],
  ["ends after the gap", KEPT.subarray(0, 1700), ["bytes=150700-"]],
  ["is corrupt", Buffer.alloc(1700), ["bytes=150700-", HEAD, TAIL]],
])("a partial excerpt that %s is completed", async (_, partial, ranges) => {
  const hub = await startHub(sending());
  await writeFile(join(folder, `${NAME}.part`), partial);
  await expectExcerpt();
  expect(hub.ranges()).toEqual(ranges);
});

test.each([
  ["503", answering(503), [TAIL]],
  ["416", answering(416), [undefined]],
  ["the whole file", answering(200, {}, CONTENT), []],
  [
    "a range from within the gap",
    answering(206, { "content-range": "bytes 9000-199999/200000" }, CONTENT.subarray(9000)),
    [],
  ],
  [
    "too little",
    answering(206, { "content-range": "bytes 150000-150499/200000" }, KEPT.subarray(1000, 1500)),
    ["bytes=150500-"],
  ],
])("a request for the tail that is answered with %s still ends in the excerpt", async (_, reply, later) => {
  const hub = await startHub(sending(), reply, sending());
  await expectExcerpt();
  expect(hub.ranges()).toEqual([HEAD, TAIL, ...later]);
});

test.each([
  ["other bytes", answering(200, {}, Buffer.alloc(CONTENT.length)), /SHA-256.*part of .*model\.safetensors/],
  [
    "part of another file",
    answering(206, { "content-range": "bytes 0-999/5000" }, KEPT.subarray(0, 1000)),
    /200000 bytes/,
  ],
])("nothing is cached when the server sends %s", async (_, reply, message) => {
  await startHub(reply);
  await expectFailure("checksum_mismatch", message);
  expect(await readdir(folder)).toEqual([]);
});

test("callers that start at once share one download", async () => {
  const hub = await startHub(sending());
  await Promise.all([expectExcerpt(), expectExcerpt()]);
  expect(hub.ranges()).toEqual([HEAD, TAIL]);
});

test("the whole file serves from the cache or a weights folder, with no request", async () => {
  const hub = await startHub(sending());
  await writeFile(cachedFile(cacheDir), CONTENT);
  expect(await fetchPath()).toBe(cachedFile(cacheDir));
  expect(await fetchPath({ cacheDir: await temporaryFolder(), weights: folder })).toBe(cachedFile(cacheDir));
  expect(hub.requests).toEqual([]);
});

test.each([NAME, FILE])(
  "a missing or damaged %s is refused offline, and the excerpt is fetched online",
  async (name) => {
    await startHub(sending());
    await expectFailure("download_failed", /tail\.bin \(part of model\.safetensors\).*not in the cache/, {
      offline: true,
    });
    await writeFile(join(folder, name), Buffer.alloc(KEPT.length));
    await expectFailure("checksum_mismatch", /damaged in the cache/, { offline: true });
    await expectExcerpt();
  },
);
