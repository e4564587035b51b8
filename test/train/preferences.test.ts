import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { afterAll, expect, test } from "vitest";
import { Captioner, train } from "../../src/index.js";
import { compile } from "../../src/tensor/runtime.js";
import { input } from "../../src/tensor/tensor.js";
import { marginOf, preferenceFeeds, preferenceLoss } from "../../src/train/adapter/preference.js";
import { answerFeeds } from "../../src/train/penalties.js";

const folder = mkdtempSync(join(tmpdir(), "cutline-"));
afterAll(() => rmSync(folder, { recursive: true }));

const file_name = resolve("samples/coffee.jpg");

function dataset(name, rows) {
  const path = join(folder, name);
  writeFileSync(path, rows.map((row) => `${JSON.stringify({ file_name, ...row })}\n`).join(""));
  return path;
}

test("the loss is the paper's, weighted by the correction's tokens, and a text with no draft adds nothing", async () => {
  const answers = [
    { sequence: 0, target: 0 },
    { sequence: 1, target: 0 },
    { sequence: 1, target: 1 },
    { sequence: 1, target: 1, rejected: true },
  ];
  const rows = [0.1, 0.9, 0.5, 0.5, 0.2, 0.8, 0.75, 0.25];
  const margin = Math.log((0.5 * 0.8) / 0.25);
  expect(marginOf(answers, [0.1, 0.5, 0.8, 0.25].map(Math.log), 1)).toBeCloseTo(margin);

  const program = await compile({ loss: preferenceLoss(input("all", ["rows", 2])) }, { threads: 1 });
  const { loss } = await program.run({
    all: { data: Float32Array.from(rows, Math.log), shape: [4, 2] },
    ...answerFeeds(answers),
    ...preferenceFeeds(answers, new Map([[1, -3]])),
  });
  await program.close();
  expect(loss.data[0]).toBeCloseTo(-2 * Math.log(1 / (1 + Math.exp(-0.2 * (margin + 3)))));
});

test("a model learns a correction in place of its draft, and its folder lists the style and the controls that it met", async () => {
  const data = dataset("pairs.jsonl", [
    { draft: "A cup of coffee on a saucer.", corrected: "A cup of cocoa on a saucer." },
    { corrected: "cup, saucer", controls: { style: "tags", context: "Drinks" } },
  ]);
  const out = join(folder, "corrected");
  await train(data, { from: "small", preferences: true, epochs: 5, rate: 0.002, batch: 1, out });
  expect(JSON.parse(readFileSync(join(out, "config.json"), "utf8"))).toMatchObject({
    styles: ["brief", "tags"],
    reads: ["context"],
  });
  const captioner = await Captioner.load({ model: out, cacheFeatures: true });
  const { text } = await captioner.caption(file_name).finally(() => captioner.close());
  expect(text).toContain("cocoa");
});

test.each([
  ["no drafts", [{ corrected: "A cup." }], /no text in a column called "draft"/],
  ["no corrections", [{ draft: "A mug.", text: "A cup." }], /corrected/],
  ["a draft that is no text", [{ draft: true, corrected: "A cup." }], /bad\.jsonl.*1.*expected a draft as text/],
  ["an unknown control", [{ draft: "A mug.", corrected: "A cup.", controls: { tone: 1 } }], /bad\.jsonl.*1.*"tone"/],
])("corrections with %s are refused, with the place and the cause", async (_, rows, message) => {
  const options = { from: "small", preferences: true, out: join(folder, "no") };
  await expect(train(dataset("bad.jsonl", rows), options)).rejects.toThrow(message);
});
