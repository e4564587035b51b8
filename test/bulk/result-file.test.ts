import { existsSync, linkSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ResultFile } from "../../src/bulk/result-file.js";
import { saved, scratch } from "../datasets/scratch.js";

const EARLIER = '{"file":"an earlier, longer line"}\n';

test("each line is on disk as soon as it is written, in a folder made for it", async () => {
  const path = join(scratch(), "new", "out.ndjson");
  const out = await ResultFile.open(path, [], false);
  await out.write("{}");
  expect(readFileSync(path, "utf8")).toBe("{}\n");
  await out.write("{}");
  await out.close();
  expect(readFileSync(path, "utf8")).toBe("{}\n{}\n");
});

test("earlier results are replaced only on request, and only once there is a new one", async () => {
  const path = saved("out.jsonl", EARLIER);
  await expect(ResultFile.open(path, [], false)).rejects.toThrow(/--overwrite/);
  const out = await ResultFile.open(path, [], true);
  expect(readFileSync(path, "utf8")).toBe(EARLIER);
  await out.write("{}");
  await out.close();
  expect(readFileSync(path, "utf8")).toBe("{}\n");
});

test("an input is never replaced, under any name", async () => {
  const folder = scratch({ "m.jsonl": EARLIER, "photo.jsonl": readFileSync("samples/cat.jpg") });
  linkSync(join(folder, "m.jsonl"), join(folder, "link.jsonl"));
  await expect(ResultFile.open(join(folder, "link.jsonl"), [join(folder, "m.jsonl")], true)).rejects.toThrow(
    /an input/,
  );
  await expect(ResultFile.open(join(folder, "photo.jsonl"), [folder], true)).rejects.toThrow(/other than JSON lines/);
});

test("a run that wrote nothing leaves no file", async () => {
  const path = join(scratch(), "out.jsonl");
  await (await ResultFile.open(path, [], false)).close();
  expect(existsSync(path)).toBe(false);
});
