import { spawn } from "node:child_process";
import { once } from "node:events";
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { Captioner, train } from "../../src/index.js";
import { readCheckpoint, writeCheckpoint } from "../../src/train/checkpoint.js";

const folder = mkdtempSync(join(tmpdir(), "cutline-"));
const [data, whole] = [join(folder, "data"), join(folder, "whole")];
const SETTINGS = { from: "small", epochs: 4, batch: 1, rate: 0.004, seed: 4 };
const CAPTIONS = { cat: "Behold, a whiskered friend.", coffee: "Behold, a morning brew." };
const steps = [];

beforeAll(async () => {
  mkdirSync(data);
  for (const [name, caption] of Object.entries(CAPTIONS)) {
    copyFileSync(`samples/${name}.jpg`, join(data, `${name}.jpg`));
    writeFileSync(join(data, `${name}.txt`), caption);
  }
  await train(data, { ...SETTINGS, out: whole, onStep: (step) => steps.push(step) });
});
afterAll(() => rmSync(folder, { recursive: true }));

test("the loss falls, and the last step shows sample captions", () => {
  expect(steps.map(({ step }) => step)).toEqual([1, 2, 3, 4, 5, 6, 7, 8]);
  expect(steps.at(-1).loss).toBeLessThan(steps[0].loss / 2);
  expect(steps.at(-1)).toMatchObject({
    progress: 1,
    secondsLeft: 0,
    samples: [{ file: "cat.jpg" }, { file: "coffee.jpg" }],
  });
});

test("the folder it writes is a model that has the new style and keeps the controls", async () => {
  expect(readdirSync(whole).sort()).toEqual(["README.md", "adapter.safetensors", "config.json", "loss.svg"]);
  const captioner = await Captioner.load({ model: whole, cacheFeatures: true });
  expect(await captioner.caption("samples/cat.jpg")).toMatchObject({
    text: expect.stringMatching(/^Behold, a/),
    model: "whole",
  });
  expect((await captioner.caption("samples/cat.jpg", { words: 9 })).words).toBe(9);
  await captioner.close();
});

test("killed, a run refuses other settings, and with its own reaches the very same weights", async () => {
  const out = join(folder, "killed");
  const flags = Object.entries({ ...SETTINGS, out }).flatMap(([name, value]) => [`--${name}`, String(value)]);
  const child = spawn(process.execPath, ["dist/cli/main.js", "train", data, ...flags], { stdio: "ignore" });
  await vi.waitUntil(() => existsSync(join(out, "checkpoint.safetensors")), { timeout: 200_000 });
  child.kill("SIGKILL");
  await once(child, "exit");

  await expect(train(data, { ...SETTINGS, out, seed: 5 })).rejects.toThrow("differs in seed");
  // As a release whose default was small left it.
  renameSync(join(out, ".small"), join(out, ".default"));
  const upgraded = { ...SETTINGS, from: "default", out };
  const said = [];
  const onStatus = (message) => {
    said.push(message);
    if (message.startsWith("Resuming")) throw new Error("enough");
  };
  await expect(train(data, { ...upgraded, onStatus })).rejects.toThrow("enough");
  expect(said.at(-2)).toMatch(/earlier release of the model default/);
  // As the first release left it: no copy of the default weights, which have changed since.
  rmSync(join(out, ".default"), { recursive: true });
  const saved = readCheckpoint(join(out, "checkpoint.safetensors"));
  saved.identity["starting weights"] = "6525558681118e33";
  await writeCheckpoint(join(out, "checkpoint.safetensors"), saved);
  const resumed = [];
  await train(data, { ...upgraded, onStep: ({ step }) => resumed.push(step) });
  expect(resumed[0]).toBeGreaterThan(1);
  const [ours, theirs] = [out, whole].map((model) => readFileSync(join(model, "adapter.safetensors")));
  expect(ours.equals(theirs)).toBe(true);
});

test("a time budget ends a new adapter's run, which has a dev loss from before and after", async () => {
  const dev = join(folder, "dev.csv");
  // The release's tests need this photo's features too.
  writeFileSync(dev, `file,caption\n${resolve("test/fixtures/release/photos/cat.jpg")},"Behold, a tabby."`);
  const out = join(folder, "timed");
  const result = await train(data, { out, dev, minutes: 0.001, rank: 2 });
  const { rank, training } = JSON.parse(readFileSync(join(out, "config.json"), "utf8"));
  expect(rank).toBe(2);
  expect(training).toMatchObject({ from: "base", images: 2, steps: result.steps, devLoss: result.devLoss });
  expect(result.devLoss).not.toBe(training.devLossBefore);
});

test.each([
  ["a finished model", () => ({ out: whole }), "already holds a finished model"],
  ["a folder of the user's", () => ({ out: data }), "it is not empty"],
  ["no epochs", () => ({ out: join(folder, "no"), epochs: 0 }), "a number above 0 for epochs"],
  [
    "another rank than its start has",
    () => ({ out: join(folder, "no"), from: "default", rank: 4 }),
    "Expected 16 for rank",
  ],
])("training into or with %s is refused", async (_, options, message) => {
  await expect(train(data, options())).rejects.toThrow(message);
  expect(existsSync(join(folder, "no"))).toBe(false);
});
