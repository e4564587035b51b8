import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { Captioner, train } from "../../src/index.js";
import { cutline } from "../cli/spawn.js";

const folder = mkdtempSync(join(tmpdir(), "cutline-"));
afterAll(() => rmSync(folder, { recursive: true }));

const SUBJECTS = {
  cat: "A striped cat with green eyes",
  coffee: "A cup of coffee with a spoon",
  rocket: "A white rocket between towers",
  astronaut: "A smiling astronaut in orange",
};
const NAMES = Object.keys(SUBJECTS);
const ENDINGS = ["is here.", "is in view.", "is seen up close.", "can be seen today.", "is right in front of us."];

function file(name, rows) {
  writeFileSync(join(folder, name), rows.map((row) => JSON.stringify(row)).join("\n"));
  return join(folder, name);
}

const row = (name, subject, ending) => ({ file: `${name}.jpg`, text: `${SUBJECTS[subject]} ${ending}` });
const trusted = file(
  "trusted.jsonl",
  NAMES.flatMap((name) => ENDINGS.map((ending) => row(name, name, ending))),
);
const LONGER = ["is here and is in view.", "is in view and can be seen today."];
/** Each photo has two true captions, and two that are about the next photo. */
const noisy = NAMES.flatMap((name, at) =>
  [name, NAMES[(at + 1) % 4]].flatMap((subject) => LONGER.map((ending) => row(name, subject, ending))),
);
const extended = file("extended.jsonl", noisy);
const COMMON = { images: resolve("samples"), extended, batch: 4, threads: 1 };
const COMPACT = { ...COMMON, family: "compact", size: "tiny", conditioning: "none", epochs: 30, scoringShare: 2 };

const scoresIn = (out) =>
  readFileSync(join(out, "extended-scores.jsonl"), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
const isTrue = ({ file: name, text }) => text.startsWith(SUBJECTS[name.replace(".jpg", "")]);
const whole = join(folder, "whole");
const stages = [];

beforeAll(() => train(trusted, { ...COMPACT, out: whole, onStep: ({ stage }) => stages.push(stage) }));

test("planted wrong captions rank below the true ones, and are dropped sooner", () => {
  const scores = scoresIn(whole);
  expect(scores.map(isTrue)).toEqual([...Array(8).fill(false), ...Array(8).fill(true)]);
  const rounds = (some) => some.reduce((total, score) => total + score.rounds, 0);
  expect(rounds(scores.slice(0, 8))).toBeLessThan(0.6 * rounds(scores.slice(8)));
  for (const { quality, logTuned, logExtended } of scores) expect(quality).toBeCloseTo(logTuned - logExtended, 3);
});

test("three models learn in turn, and the last one writes the trusted captions", async () => {
  expect(stages).toEqual([...Array(40).fill("extended"), ...Array(20).fill("tuned"), ...Array(30).fill("final")]);
  const captioner = await Captioner.load({ model: whole, cacheFeatures: true });
  for (const name of NAMES) expect((await captioner.caption(`samples/${name}.jpg`)).text).toContain(SUBJECTS[name]);
  await captioner.close();
  expect(JSON.parse(readFileSync(join(whole, "config.json"), "utf8")).training).toMatchObject({
    extended: "extended.jsonl",
    extendedCaptions: 16,
  });
});

test("a run that is stopped in every stage, and in scoring, ends with the same weights and scores", async () => {
  const out = join(folder, "stopped");
  const stops = [
    (event) => event.stage === "extended" && event.step === 9,
    (event) => /^Scoring/.test(event),
    (event) => event.stage === "tuned" && event.step === 9,
    (event) => event.stage === "final" && event.step === 9,
    (event) => event.stage === "final" && event.step === 25,
  ];
  for (const stop of stops) {
    const controller = new AbortController();
    const watch = (event) => stop(event) && controller.abort(new Error("stopped"));
    const options = { ...COMPACT, out, signal: controller.signal, onStep: watch, onStatus: watch };
    await expect(train(trusted, options)).rejects.toThrow("stopped");
  }
  await expect(train(trusted, { ...COMPACT, out, smoothness: 1 })).rejects.toThrow("differs in smoothness");
  await train(trusted, { ...COMPACT, out });
  for (const name of ["writer.safetensors", "extended-scores.jsonl"])
    expect(readFileSync(join(out, name)).equals(readFileSync(join(whole, name))), name).toBe(true);
  expect(readdirSync(out)).not.toContain("checkpoint.safetensors");
});

test("LaBERT ranks the planted captions low too", async () => {
  const out = join(folder, "labert");
  await train(trusted, { ...COMMON, network: "labert", size: "tiny", batch: 16, epochs: 50, scoringShare: 10, out });
  expect(scoresIn(out).slice(0, 8).filter(isTrue).length).toBeLessThanOrEqual(1);
});

test("an adapter scores the captions of an image that has no trusted one, from the command line", async () => {
  const out = join(folder, "adapter");
  const rows = [row("cat", "cat", "is here."), row("cat", "rocket", "is here."), row("coffee", "coffee", "is here.")];
  const flags = ["--images", "samples", "--from", "small", "--epochs", "1", "--batch", "2", "--out", out];
  const data = file("one.jsonl", [row("cat", "cat", "is in view.")]);
  const { code, stderr } = await cutline("train", data, "--extended", file("few.jsonl", rows), ...flags);
  expect(code, stderr).toBe(0);
  const likelihoods = rows.map(({ text }) => scoresIn(out).find((score) => score.text === text).logTuned);
  expect(likelihoods[1]).toBeLessThan(Math.min(likelihoods[0], likelihoods[2]));
  expect(existsSync(join(out, "adapter.safetensors"))).toBe(true);
});

test.each([
  [{ extended: undefined, scoringShare: undefined, smoothness: 1 }, "smoothness needs extended data"],
  [{ balanceLevels: true }, "cannot be combined"],
  [{ extended: trusted }, "trusted.jsonl has no caption but trusted ones"],
  [{ extended: join(folder, "absent.jsonl") }, "absent.jsonl"],
])("%j is refused", async (options, message) => {
  await expect(train(trusted, { ...COMPACT, ...options, out: join(folder, "refused") })).rejects.toThrow(message);
});
