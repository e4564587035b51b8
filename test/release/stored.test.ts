// What users stored with release 0266fae opens whole, and what they stopped goes on.
import { readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { Captioner, score, type TrainStep, train } from "../../dist/index.js";
import { REDIS_SERVER, RedisServer } from "../apps/queue/redis.js";
import { startServer } from "../apps/serve/start.js";
import { cutline, jsonLines, start } from "../cli/spawn.js";
import { describeInBrowser, launchBrowser, visit } from "../studio/browser.js";
import { CAPTIONS, CHECKPOINT_RUN, EDIT, MODELS, recorded, SAMPLES, unpackSamples } from "./samples.js";

const folder = unpackSamples();
const at = (name: string) => join(folder, name);
const read = (name: string) => readFileSync(at(name), "utf8");
const MODEL = ["--model", at("models/compact-2"), "--threads", "1"];
const PATIENCE = { timeout: 120_000 };

afterAll(() => rmSync(folder, { recursive: true }));

test.each(MODELS)("the model folder %s writes what it wrote", async (model) => {
  const captioner = await Captioner.load({ model: at(`models/${model}`), threads: 1, cacheFeatures: true });
  onTestFinished(() => captioner.close());
  const { confidence, ...then } = recorded("captions.json")[model];
  const now = await captioner.caption(at("photos/cat.jpg"));
  expect(now).toMatchObject({ ...then, text: CAPTIONS["cat.jpg"] });
  // Processors round int8 differently.
  expect(Math.abs(now.confidence - confidence)).toBeLessThan(0.1);
});

test("a checkpoint goes on with its next step", async () => {
  const stop = new AbortController();
  const steps: number[] = [];
  const onStep = ({ step }: TrainStep) => {
    steps.push(step);
    stop.abort(new Error("Enough"));
  };
  const run = train(at("cat.jsonl"), { ...CHECKPOINT_RUN, out: at("models/stopped"), signal: stop.signal, onStep });
  await expect(run).rejects.toThrow("Enough");
  expect(steps).toEqual([2]);
});

test.each([
  ["own.csv", [...MODEL, "--words", "5-9", "--neutral"]],
  ["shipped.jsonl", ["--threads", "1", "--max-chars", "60"]],
])("the stopped run %s keeps its rows, adds the last one, and refuses other controls", async (name, flags) => {
  const copy = unpackSamples();
  onTestFinished(() => rmSync(copy, { recursive: true }));
  // The three images that are done would fail if they were read again.
  for (const done of Object.keys(CAPTIONS).slice(0, 3)) {
    const path = join(copy, "photos", done);
    writeFileSync(path, Buffer.alloc(statSync(path).size));
  }
  const resume = (...more: string[]) => cutline("caption", join(copy, "photos"), "--out", join(copy, name), ...more);
  expect(await resume(...flags, "--avoid", "pad")).toMatchObject({ code: 2, stderr: expect.stringContaining("avoid") });
  expect(await resume(...flags)).toMatchObject({ code: 0 });
  const [before, after] = [read(name), readFileSync(join(copy, name), "utf8")];
  expect(after.slice(0, before.length)).toBe(before);
  expect(after.slice(before.length)).toMatch(/^.*rocket\.jpg.*\r?\n$/);
});

test("a ratings database gives the same summary and the same rows, and knows its systems", async () => {
  const flags = ["--images", at("photos"), "--db", at("ratings.db"), "--json", "--csv", at("again.csv")];
  const { stdout } = await cutline("rate", at("a.jsonl"), at("b.jsonl"), ...flags);
  const { systems, ...summary } = recorded("ratings.json");
  expect(JSON.parse(stdout)).toMatchObject(summary);
  expect(read("again.csv")).toBe(read("ratings.csv"));
});

test("the lines of expand are trained on, and give extended scores of the same form", async () => {
  const from = at("models/labert-2");
  const data = { images: at("photos"), extended: at("long.jsonl") };
  await train(at("photos"), { ...data, from, epochs: 1, threads: 1, out: at("long") });
  const rows = (name: string) =>
    jsonLines(read(name)).sort((a, b) => `${a.file} ${a.text}`.localeCompare(`${b.file} ${b.text}`));
  const number = expect.any(Number);
  const measured = { quality: number, logTuned: number, logExtended: number, rounds: number };
  expect(rows("long/extended-scores.jsonl")).toMatchObject(
    rows("extended-scores.jsonl").map((row) => ({ ...row, ...measured })),
  );
});

test("extended scores are read whole as a data set", async () => {
  const { counts } = await score(at("a.jsonl"), at("extended-scores.jsonl"), { metrics: ["rouge"] });
  expect(counts.references).toBe(jsonLines(read("extended-scores.jsonl")).length);
});

test("expand knows its earlier output as its own, and replaces it with lines of the same fields", async () => {
  const [first] = jsonLines(read("long.jsonl"));
  writeFileSync(at("earlier.jsonl"), read("long.jsonl"));
  expect(await cutline("expand", at("graphs.csv"), "--count", "1", "--out", at("earlier.jsonl"))).toMatchObject({
    code: 0,
  });
  expect(jsonLines(read("earlier.jsonl"))).toMatchObject([{ ...first, text: expect.any(String) }, {}]);
});

test.runIf(REDIS_SERVER || process.env.CI)("a queued job is answered where its submitter will look", async () => {
  const redis = await RedisServer.start();
  onTestFinished(() => redis.remove());
  const keys: Record<string, string> = recorded("queue.json");
  for (const [key, dump] of Object.entries(keys)) await redis.client.restore(key, 0, Buffer.from(dump, "base64"));
  const worker = start("worker", "--queue", redis.url, ...MODEL);
  const image = Object.keys(keys).find((key) => key.includes(":image:")) as string;
  const answer = async () => JSON.parse((await redis.client.get(image.replace(":image:", ":answer:"))) ?? "{}");
  try {
    await expect.poll(answer, PATIENCE).toMatchObject({ caption: { text: expect.stringContaining("Chelsea") } });
  } finally {
    worker.child.kill();
  }
  expect((await worker.ended).code).toBe(0);
});

const FILL_STORE = `new Promise((done) => {
  const { name, version, stores } = ${readFileSync(join(SAMPLES, "studio.json"), "utf8")};
  const revived = (value) => value?.blob
    ? new Blob([Uint8Array.from(atob(value.blob), (byte) => byte.charCodeAt())], { type: value.type })
    : value;
  const request = indexedDB.open(name, version);
  request.onupgradeneeded = () => {
    for (const [storeName, entries] of Object.entries(stores)) {
      const store = request.result.createObjectStore(storeName);
      for (const [key, value] of entries) store.put(revived(value), key);
    }
  };
  request.onsuccess = () => done(request.result.close());
})`;

describeInBrowser("the studio's store", () => {
  test("brings back its images, their controls and captions, the edit and the selection", async () => {
    const server = await startServer("serve", "--model", "compact", "--threads", "1");
    const browser = await launchBrowser();
    onTestFinished(() => Promise.all([browser.close(), server.stop()]).then(() => undefined));
    const { page, faults } = await visit(browser, `${server.url}/health`);
    await page.evaluate(FILL_STORE);
    await page.goto(server.url);

    const caption = () => page.getByRole("textbox", { name: "Caption", exact: true }).inputValue();
    await expect.poll(caption, PATIENCE).toBe(EDIT);
    expect(await page.getByRole("slider").first().inputValue()).toBe("7");
    await page.getByText("kitten").first().waitFor();
    await page.waitForFunction("[...document.images].some((image) => image.naturalWidth === 96)");

    await page.getByRole("button", { name: /^rocket/ }).click();
    const [, rocket] = recorded("studio.json").stores.photos.find(([, photo]) => photo.name === "rocket.jpg");
    await expect.poll(caption, PATIENCE).toBe(rocket.result.caption.text);
    expect(faults).toEqual([]);
  });
});
