// The releases' `default` is now `small`, their `large` is now `default`, and other languages go to `translator`.
import { cpSync, existsSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test, vi } from "vitest";
import { openBatch } from "../../src/apps/batch/batch.js";
import type { BatchOptions } from "../../src/apps/batch/options.js";
import { catalogOf, pickModel, servedModels } from "../../src/apps/serve/models.js";
import { Captioner, train } from "../../src/index.js";
import { modelDigest } from "../../src/models/registry.js";
import { edit, textOf } from "../apps/batch/stand-in.js";
import { scratch } from "../datasets/scratch.js";
import { CAPTIONS, SAMPLES } from "./samples.js";

const RECORD = ".shipped.jsonl.run";
const RELEASED_DEFAULT = JSON.parse(textOf(SAMPLES, RECORD).split("\n")[0]).settings.weights;
const NOTE = expect.stringMatching(/begun with an earlier release of the model (default|large), and goes on/);

vi.stubEnv("CUTLINE_WEIGHTS", undefined);

function samples(files = {}): string {
  const folder = scratch(files);
  for (const name of ["photos", "shipped.jsonl", RECORD]) {
    cpSync(join(SAMPLES, name), join(folder, name), { recursive: true });
  }
  return folder;
}

/** A run that tells which images it asked for. stored.test.ts has one with the real model. */
async function run(folder: string, options: BatchOptions, text = "New.") {
  const [asked, warnings] = [[], []];
  const events = { warn: (message) => void warnings.push(message), onSkip: () => undefined };
  const paths = options.manifest ? [] : [join(folder, "photos")];
  const batch = await openBatch(paths, { cacheDir: join(folder, "cache"), ...options }, events);
  const caption = async (image) => asked.push(basename(image)) && { text, skeleton: [] };
  const model = { capacity: 1, caption, close: async () => undefined };
  const { signal } = new AbortController();
  try {
    await batch.count(signal);
    await batch.run(
      async () => model,
      async () => true,
      signal,
    );
  } finally {
    await batch.close();
  }
  return { asked, warnings };
}

test("small has the weights of the released default, and large those of today's, with no folder of its own", async () => {
  expect(await modelDigest("small")).toBe(RELEASED_DEFAULT);
  expect(await modelDigest("large")).toBe(await modelDigest("default"));
  expect(existsSync("models/large")).toBe(false);
});

test.each([
  ["default", undefined, [NOTE]],
  ["default", "default", [NOTE]],
  ["default", "small", []],
  ["large", undefined, [NOTE]],
  ["large", "large", [NOTE]],
])("a run that %s began goes on with the model %s", async (began, model, warnings) => {
  const folder = samples();
  edit(join(folder, RECORD), (text) => text.replace('"default"', `"${began}"`));
  const options = { model, maxChars: 60, out: join(folder, "shipped.jsonl") };
  await expect(run(folder, { ...options, model: "compact" })).rejects.toThrow(`was ${began} and is now compact`);
  expect(await run(folder, options)).toEqual({ asked: ["rocket.jpg"], warnings });
});

test("rows of large that have lost their record are taken as the default's", async () => {
  const folder = samples();
  const out = join(folder, "shipped.jsonl");
  rmSync(join(folder, RECORD));
  edit(out, (text) => text.replaceAll('"default"', '"large"').replaceAll("photos/", `${folder}/photos/`));
  expect((await run(folder, { out })).asked).toEqual(["rocket.jpg"]);
});

test("a sheet that the earlier default began to fill goes on, with one note", async () => {
  const folder = samples({ "in.csv": "file\nphotos/cat.jpg\nphotos/rocket.jpg\n" });
  const options = { manifest: join(folder, "in.csv"), out: join(folder, "out.csv"), fill: ["alt"] };
  await run(folder, { ...options, model: "small", limit: 1 });
  await expect(run(folder, options)).rejects.toThrow("was small and is now default");
  edit(join(folder, ".out.csv.run"), (text) => text.replace('"small"', '"default"'));
  expect(await run(folder, options)).toEqual({ asked: ["rocket.jpg"], warnings: [NOTE] });
  expect(await run(folder, options)).toEqual({ asked: [], warnings: [] });
});

test("a sidecar that the earlier default added to gets no second caption, but can be overwritten", async () => {
  const folder = samples();
  const options = { sidecar: true, existing: "append" } as const;
  await run(folder, { ...options, model: "small", limit: 3 }, "Old.");
  const before = textOf(folder, "photos/cat.txt");
  expect(await run(folder, options)).toEqual({
    asked: ["rocket.jpg"],
    warnings: [expect.stringMatching(/an earlier model.*: 3$/)],
  });
  expect([textOf(folder, "photos/cat.txt"), before]).toEqual([before, expect.stringContaining("Old.")]);
  await run(folder, { ...options, existing: "overwrite", model: "small" }, "Old.");
  expect((await run(folder, { ...options, existing: "overwrite" })).asked).toEqual(Object.keys(CAPTIONS));
});

test("a German run that multilingual began goes on with the translator, and adds no second caption", async () => {
  const folder = samples();
  const options = { lang: "de", sidecar: true, existing: "append", out: join(folder, "de.jsonl") } as const;
  await run(folder, { ...options, model: "multilingual", limit: 3 }, "Alt.");
  const { asked, warnings } = await run(folder, options);
  expect(asked).toEqual(["rocket.jpg"]);
  expect(warnings).toContainEqual(expect.stringContaining("earlier release of the model translator, and goes on"));
  expect(textOf(folder, "photos/cat.txt")).not.toContain("New.");
});

test("a server lists small and large, and picks neither by itself", async () => {
  const served = await servedModels();
  expect(catalogOf(served, 1).models.slice(0, 3)).toMatchObject([
    { name: "default", routed: true, styles: ["descriptive", "brief", "tags"] },
    { name: "small", routed: false, styles: ["brief"] },
    { name: "large", routed: false, aliasOf: "default" },
  ]);
  const picked = [undefined, "large"].map((model) => pickModel(served, { model, controls: { subject: "Rex" } }));
  expect(picked.map(({ name }) => name)).toEqual(["default", "large"]);
});

test.each([
  ["download_failed", () => ({ offline: true })],
  ["file_not_found", () => ({ weights: scratch({ "SmolVLM-256M-Instruct/config.json": "{}" }) })],
  ["checksum_mismatch", () => ({ weights: scratch({ "config.json": "{}" }) })],
])("someone who lacks SmolVLM-500M is told of small, with the code %s", async (code, make) => {
  const options = { ...make(), cacheDir: scratch() };
  const advised = (flag: string) => ({ code, message: expect.stringContaining(`${flag} small`) });
  await expect(Captioner.load(options)).rejects.toMatchObject(advised("--model"));
  const training = train("samples", { ...options, from: "default", out: join(scratch(), "out") });
  await expect(training).rejects.toMatchObject(advised("--from"));
  await expect(Captioner.load({ ...options, model: "small" })).rejects.toThrow(/^(?!.*--model small).*256M/);
});
