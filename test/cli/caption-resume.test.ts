import { spawnSync } from "node:child_process";
import { cpSync, existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { modelDigest } from "../../src/models/registry.js";
import { edit, textOf } from "../apps/batch/stand-in.js";
import { scratch } from "../datasets/scratch.js";
import { cutline, jsonLines, start } from "./spawn.js";

const COMPACT = ["--model", "compact", "--threads", "1"];
const PHOTOS = ["astronaut", "cat", "coffee", "rocket"].map((name) => readFileSync(`samples/${name}.jpg`));

test("a run holds its output until it is killed, and its repeat ends in an uninterrupted run's lines", async () => {
  const folder = scratch(Object.fromEntries([0, 1, 2, 3].map((i) => [`${i}.jpg`, PHOTOS[i]])));
  const out = join(folder, "out.jsonl");
  const command = ["caption", folder, ...COMPACT, "--template", "ohwx, {text}"];
  const { child, ended } = start(...command, "--out", out, "--sidecar");
  onTestFinished(() => void child.kill("SIGKILL"));
  await vi.waitUntil(() => existsSync(join(folder, "0.txt")), { timeout: 280_000, interval: 5 });
  child.kill("SIGSTOP");
  const second = await cutline(...command, "--out", out);
  expect(second).toMatchObject({ code: 2, stderr: expect.stringMatching(/another run is writing it/) });
  child.kill("SIGKILL");
  await ended;
  const again = await cutline(...command, "--out", out, "--sidecar");
  expect(again).toMatchObject({ code: 0, stdout: "", stderr: expect.stringMatching(/^\d captioned, .*already done/) });
  expect(textOf(out)).toBe((await cutline(...command, "--json")).stdout);
  expect(textOf(folder, "3.txt")).toBe(`${jsonLines(textOf(out))[3].text}\n`);
  expect(textOf(folder, "3.txt")).toMatch(/^ohwx, \w/);

  const noModel = ["--offline", "--cache-dir", scratch(), "--weights", scratch()];
  const idle = await cutline(...command, "--out", out, "--sidecar", ...noModel);
  expect(idle).toMatchObject({ code: 0, stderr: expect.stringMatching(/^0 captioned, 4 already done\. Took \d+ s\./) });
  const changed = await cutline(...command, "--out", out, "--model", "default", "--words", "5", ...noModel);
  expect(changed).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/was compact and is now default; --words was/),
  });
});

test("a full disk ends a run with its cause, and leaves only whole lines", () => {
  const out = join(scratch(), "out.jsonl");
  const missing = Array.from({ length: 40 }, (_, i) => `${"x".repeat(100)}${i}.jpg`);
  const command = [process.execPath, "dist/cli/main.js", "caption", ...missing, "--out", out];
  const { status, stderr } = spawnSync("bash", ["-c", 'ulimit -f 4; exec "$@"', "-", ...command], { encoding: "utf8" });
  expect([status, stderr.trimEnd().split("\n").at(-1)]).toEqual([
    1,
    expect.stringMatching(/^error: Cannot write .*out\.jsonl: .*large/),
  ]);
  const files = jsonLines(textOf(out)).map(({ file }) => file);
  expect(files).toEqual(missing.slice(0, Math.floor(4096 / (textOf(out).indexOf("\n") + 2))));
});

test("--sidecar on an archive is refused once, before any work", async () => {
  const folder = scratch({ "s.tar.gz": readFileSync("test/fixtures/archives/webdataset.tar.gz") });
  expect(await cutline("caption", join(folder, "*.gz"), "--sidecar", "--out", join(folder, "o.csv"))).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/^error: --sidecar needs images that are files, and .*s\.tar\.gz is an archive.*\n$/),
  });
  expect(readdirSync(folder)).toEqual(["s.tar.gz"]);
});

test("--write-metadata without Perl is refused once, before any work", () => {
  const folder = scratch({ "a.jpg": PHOTOS[0], "b.jpg": PHOTOS[1] });
  const command = ["dist/cli/main.js", "caption", folder, ...COMPACT, "--write-metadata"];
  const { status, stderr } = spawnSync(process.execPath, command, { encoding: "utf8", env: { PATH: folder } });
  expect([status, stderr]).toEqual([2, expect.stringMatching(/^error: .*Install Perl\n$/)]);
});

test("a symbolic link loop is one failure, and --limit stops before it", async () => {
  const folder = scratch({ "a.jpg": "" });
  symlinkSync(".", join(folder, "loop"));
  const codes = async (...flags: string[]): Promise<unknown> =>
    jsonLines((await cutline("caption", folder, "--json", ...flags)).stdout).map(({ error }) => error);
  expect(await codes()).toMatchObject([{ code: "empty_image" }, { message: expect.stringMatching(/form a loop/) }]);
  expect(await codes("--limit", "1")).toHaveLength(1);
  expect(readdirSync(folder)).toEqual(["a.jpg", "loop"]);
});

test("a model's digest follows its weights, and not its place, card or history", async () => {
  const copy = scratch();
  cpSync("models/small", copy, { recursive: true });
  writeFileSync(join(copy, "README.md"), "Another card");
  edit(join(copy, "config.json"), (text) => text.replace('"training": {', '"training": {"note": 1,'));
  expect(await modelDigest(copy)).toBe(await modelDigest("small"));
  writeFileSync(join(copy, "short", "adapter.safetensors"), "other weights");
  expect(await modelDigest(copy)).not.toBe(await modelDigest("small"));
});
