import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { Captioner, train } from "../../src/index.js";
import { SIZES } from "../../src/models/compact/design.js";
import { cutline } from "../cli/spawn.js";

const folder = mkdtempSync(join(tmpdir(), "cutline-"));
afterAll(() => rmSync(folder, { recursive: true }));

const PHOTOS = {
  cat: { en: "A cat is watching a bird.", de: "Eine Katze sieht einen Vogel.", hi: "एक बिल्ली चिड़िया को देखती है।" },
  coffee: { en: "Some coffee is filling a cup.", de: "Kaffee füllt eine Tasse.", hi: "कप में कॉफी है।" },
  rocket: { en: "The rocket is leaving a tower.", de: "Die Rakete verlässt den Turm.", hi: "रॉकेट मीनार से उड़ता है।" },
};
const NAMES = Object.keys(PHOTOS);
const SETTINGS = { family: "compact", size: "tiny", images: resolve("samples"), epochs: 20, batch: 3, threads: 1 };
const inLanguage = (lang) => NAMES.map((name) => PHOTOS[name][lang]);

function file(name, ...lines) {
  writeFileSync(join(folder, name), lines.join("\n"));
  return join(folder, name);
}

const captions = file("captions.csv", "file,caption", ...NAMES.map((name) => `${name}.jpg,${PHOTOS[name].en}`));
let runs = 0;

async function trained(options, data = captions) {
  const minFrequency = options.conditioning === "none" ? undefined : 1;
  const out = join(folder, `run-${runs++}`);
  return (await train(data, { ...SETTINGS, controls: false, minFrequency, out, ...options })).out;
}

async function captioned(model, controls = {}) {
  const captioner = await Captioner.load({ model, cacheFeatures: true, threads: 1 });
  const all = NAMES.map((name) => captioner.caption(`samples/${name}.jpg`, controls));
  return Promise.all(all).finally(() => captioner.close());
}

const texts = (results) => results.map(({ text }) => text);

let baseline;
let planner;
beforeAll(async () => {
  baseline = await trained({ conditioning: "none" });
  planner = await trained({});
});

describe("the paper's networks each learn three photos' captions", () => {
  test("Img2Cap, which refuses a skeleton by name", async () => {
    expect(texts(await captioned(baseline))).toEqual(inLanguage("en"));
    await expect(captioned(baseline, { skeleton: ["cat"] })).rejects.toMatchObject({
      code: "unsupported_control",
      message: expect.stringContaining("skeleton"),
    });
  });

  test("SkeDecoding, which is the default", async () => {
    const { writer } = JSON.parse(readFileSync(join(planner, "config.json"), "utf8"));
    const results = await captioned(planner);
    expect([writer.conditioning, texts(results)]).toEqual(["decoding", inLanguage("en")]);
    expect(results[0].skeleton).toEqual(["cat", "watch", "bird"]);
  });

  test.each([
    [{ conditioning: "encoding", skeletonType: "nouns" }, "cat bird"],
    [{ conditioning: "encoding", attention: "co-attention", skeletonType: "salient" }, "cat watch"],
    [{ conditioning: "autoencoding" }, "cat watch bird"],
    [{ skeletonType: "caption" }, "a cat is watching bird"],
  ])("%j, from the skeleton: %s", async (options, skeleton) => {
    const results = await captioned(await trained(options));
    expect(texts(results)).toEqual(inLanguage("en"));
    expect(results[0].skeleton.join(" ")).toBe(skeleton);
  });

  test("Img2Ske by classification, whose lemmas come in no set order", async () => {
    const classifier = await trained({ predictor: "classification", conditioning: "encoding" });
    const results = await captioned(classifier);
    expect(texts(results)).toEqual(inLanguage("en"));
    expect(results[0].skeleton.toSorted()).toEqual(["bird", "cat", "watch"]);
    const [blind] = await captioned(await trained({ from: classifier, unpaired: true, epochs: 2 }));
    expect(blind.skeleton).toEqual(results[0].skeleton);
  });

  test("iterative refinement of the baseline's caption", async () => {
    const [cat] = await captioned(await trained({ skeletonsFrom: baseline, conditioning: "encoding" }));
    expect(cat).toMatchObject({ text: PHOTOS.cat.en, skeleton: ["a", "cat", "is", "watching", "bird"] });
  });

  test("SkeEncoding that goes on from Img2Cap, and borrows its first stage", async () => {
    const model = await trained({ from: baseline, skeletonsFrom: planner, conditioning: "encoding", epochs: 2 });
    const [cat] = await captioned(model);
    expect(cat).toMatchObject({ text: PHOTOS.cat.en, skeleton: ["cat", "watch", "bird"] });
  });

  test("at 160 pixels, which the folder remembers and no other stage may contradict", async () => {
    const model = await trained({ imageSize: 160, conditioning: "none" });
    expect(JSON.parse(readFileSync(join(model, "config.json"), "utf8")).frozen.tower).toBe("pooled-regions-160");
    expect(texts(await captioned(model))).toEqual(inLanguage("en"));
    await expect(trained({ from: model, imageSize: 224 })).rejects.toThrow("Expected 160 for imageSize");
    await expect(trained({ from: model, conditioning: "encoding", skeletonsFrom: planner })).rejects.toThrow(
      /need an imageSize of 224, but it is 160/,
    );
  });

  test("with the data set's boxes as regions, and then from bare images", async () => {
    const boxes = file(
      "instances.json",
      JSON.stringify({
        images: NAMES.map((name, id) => ({ id, file_name: `${name}.jpg`, width: 100, height: 100 })),
        annotations: NAMES.map((_, id) => ({ image_id: id, category_id: 1, bbox: [10, 20, 30, 40] })),
        categories: [{ id: 1, name: "thing" }],
      }),
    );
    const model = await trained({ boxes, conditioning: "none" });
    expect(texts(await captioned(model))).toEqual(inLanguage("en"));
    const [boxed, gridded] = [model, baseline].map((it) => readFileSync(join(it, "writer.safetensors")));
    expect(boxed.equals(gridded)).toBe(false);
  });
});

test("the paper's size is a preset, and a preset with more layers trains and captions", async () => {
  expect(SIZES.paper).toEqual({ width: 512, heads: 8, hidden: 512, encoderLayers: 6, decoderLayers: 6 });
  const model = await trained({ size: "tiny-deep", epochs: 1 });
  const { writer } = JSON.parse(readFileSync(join(model, "config.json"), "utf8"));
  expect(writer.size).toMatchObject({ encoderLayers: 2, decoderLayers: 4 });
  expect((await captioned(model, { words: 3 }))[0].words).toBe(3);
});

test("sentences alone give a second stage in their own style, from the command line", async () => {
  const style = ["Lo, a cat is watching a bird!", "Lo, coffee is filling a cup!", "Lo, a rocket is leaving a tower!"];
  const out = join(folder, "voice");
  const flags = "--unpaired --size tiny --epochs 40 --batch 3 --min-frequency 1 --no-controls --threads 1".split(" ");
  const run = await cutline("train", file("style.txt", ...style), ...flags, "--skeletons-from", planner, "--out", out);
  expect(run).toMatchObject({ code: 0, stdout: `${out}\n` });
  expect(texts(await captioned(out))).toEqual(style);
  expect(texts(await captioned(out, { skeleton: ["coffee", "fill", "cup"] }))).toEqual(NAMES.map(() => style[1]));
});

test("an English skeleton is the pivot to other languages, with or without an image in the row", async () => {
  const rows = NAMES.map((name, row) => [row < 2 ? `${name}.jpg` : "", ...Object.values(PHOTOS[name])].join("\t"));
  const table = file("parallel.tsv", "file_name\ten\tde\thi", ...rows);
  const model = await trained({ languages: ["de", "hi"], from: planner, epochs: 40, rate: 0.003 }, table);
  const [german, hindi] = [await captioned(model), await captioned(model, { lang: "hi" })];
  expect(german[0]).toMatchObject({ text: PHOTOS.cat.de, lang: "de", skeleton: ["cat", "watch", "bird"] });
  expect(texts(hindi).slice(0, 2)).toEqual(inLanguage("hi").slice(0, 2));
  await expect(captioned(model, { lang: "fr" })).rejects.toThrow(/"fr" is not supported.*writes de, hi/);
});

test("stopped, a run refuses another design, and with its own reaches the very same weights", async () => {
  const options = { controls: true, epochs: 5 };
  const [whole, out, stop] = [await trained(options), join(folder, "stopped"), new AbortController()];
  const onStep = ({ step }) => step === 3 && stop.abort(new Error("enough"));
  await expect(trained({ ...options, out, onStep, signal: stop.signal })).rejects.toThrow("enough");
  await expect(trained({ ...options, out, skeletonType: "nouns" })).rejects.toThrow(/differs in.*skeletonType/);
  await trained({ ...options, out });
  expect(readdirSync(out).sort()).toEqual([
    "README.md",
    "config.json",
    "loss.svg",
    "writer.json",
    "writer.safetensors",
  ]);
  const [ours, theirs] = [out, whole].map((model) => readFileSync(join(model, "writer.safetensors")));
  expect(ours.equals(theirs)).toBe(true);
});

test("a run from a shipped model goes on from its own copy, whatever a later release ships", async () => {
  const [out, stop] = [join(folder, "upgraded"), new AbortController()];
  const options = { from: "compact", size: undefined, controls: undefined, epochs: 2, out };
  await expect(trained({ ...options, onStep: () => stop.abort(), signal: stop.signal })).rejects.toThrow();
  // A damaged copy shows which one is read.
  const config = readFileSync(join(out, ".compact", "config.json"));
  writeFileSync(join(out, ".compact", "config.json"), "{}");
  await expect(trained(options)).rejects.toThrow(/\.compact.config\.json/);
  writeFileSync(join(out, ".compact", "config.json"), config);
  await trained(options);
  expect(readdirSync(out)).not.toContain(".compact");
});

test.each([
  [() => [{ from: "multilingual", size: undefined, controls: undefined }], "Say which are in the data"],
  [() => [{ family: "adapter" }], 'size needs the family "compact"'],
  [() => [{ rank: 4 }], 'rank needs the family "adapter"'],
  [() => [{ from: "default" }], "Expected adapter for family"],
  [() => [{ from: planner, size: "small" }], "Expected tiny for size"],
  [() => [{ from: planner, conditioning: "encoding" }], "Expected decoding for conditioning"],
  [() => [{ from: baseline, conditioning: "encoding", predictor: "classification" }], "Expected nothing for predictor"],
  [() => [{ imageSize: 100 }], "224 or 160 for imageSize"],
  [() => [{ size: "huge" }], "one of tiny, tiny-deep, small, paper, paper-deep for size"],
  [() => [{ conditioning: "none", unpaired: true }], "unpaired needs a skeleton"],
  [() => [{ attention: "co-attention" }], 'attention needs conditioning "encoding"'],
  [() => [{ skeletonsFrom: "default" }], "compact family for skeletonsFrom"],
  [() => [{ skeletonsFrom: planner, skeletonType: "nouns" }], "Expected nouns-verbs for skeletonType"],
  [() => [{}, file("bare.txt", "A cat.")], /bare\.txt.*--unpaired/],
  [() => [{ languages: ["de", "fr"], skeletonsFrom: planner }], /captions\.csv.*columns de, fr/],
  [() => [{ languages: ["de"], unpaired: true, skeletonsFrom: planner }, file("de.txt", "Ein Hund.")], "no English"],
])("misfit options and data are refused before anything is written (%#)", async (make, message) => {
  const [options, data] = make();
  const out = join(folder, "refused");
  await expect(trained({ ...options, out }, data)).rejects.toThrow(message);
  expect(existsSync(out)).toBe(false);
});
