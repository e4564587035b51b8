import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { Random } from "../../src/core/random.js";
import { END, MASK, Words } from "../../src/decode/refine-words.js";
import { Captioner, train } from "../../src/index.js";
import { LABERT_SIZES } from "../../src/models/labert/design.js";
import { readLabert, writeLabert } from "../../src/models/labert/folder.js";
import { labertShapes } from "../../src/networks/labert.js";
import { Starts } from "../../src/train/checkpoint.js";
import { labertCurriculum } from "../../src/train/labert/curriculum.js";
import { masked, stretches } from "../../src/train/labert/learner.js";
import { violations } from "../decode/oracle.js";
import { describeContract } from "../models/contract.js";

const folder = mkdtempSync(join(tmpdir(), "cutline-"));

const PHOTOS = {
  cat: ["A cat is watching a bird.", "One striped cat with green eyes looks straight at the camera."],
  coffee: ["A man is filling a cup.", "Some coffee, with foam on top, stands beside its small spoon."],
  rocket: ["The rocket is leaving a tower.", "A white rocket waits at dusk. Four masts stand around it."],
};
const SETTINGS = { family: "compact", network: "labert", size: "tiny", images: resolve("samples"), threads: 1 };
const [CAT, COFFEE, ROCKET] = Object.keys(PHOTOS).map((name) => `samples/${name}.jpg`);

function file(name, rows) {
  const lines = rows.map(([photo, text]) => JSON.stringify({ file_name: `${photo}.jpg`, text }));
  writeFileSync(join(folder, name), lines.join("\n"));
  return join(folder, name);
}

const captions = file("captions.jsonl", [
  ...Object.entries(PHOTOS).flatMap(([name, texts]) => texts.map((text) => [name, text])),
  ["cat", PHOTOS.cat[0]],
]);
const model = join(folder, "model");
const options = { ...SETTINGS, out: join(folder, "unused") };
let captioner;

beforeAll(async () => {
  await train(captions, { ...SETTINGS, epochs: 600, batch: 18, out: model });
  captioner = await Captioner.load({ model, cacheFeatures: true, threads: 1 });
});
afterAll(async () => {
  await captioner?.close();
  rmSync(folder, { recursive: true });
});

describeContract("a LaBERT", { model, cacheFeatures: true, threads: 1 });

const textOf = async (photo, controls) => (await captioner.caption(photo, controls)).text;

test("it learns each photo's caption at each level, with nothing enforced", async () => {
  for (const [name, texts] of Object.entries(PHOTOS)) {
    const written = [1, 2].map((level) => textOf(`samples/${name}.jpg`, { level, enforce: false }));
    expect(await Promise.all(written)).toEqual(texts);
  }
  expect(readdirSync(model).sort()).toEqual([
    "README.md",
    "config.json",
    "labert.json",
    "labert.safetensors",
    "loss.svg",
  ]);
});

test("with no length asked, it writes at the level that was commonest", async () => {
  const skeleton = ["cat", "watch", "bird"];
  expect(await captioner.caption(CAT)).toMatchObject({ text: PHOTOS.cat[0], skeleton, forced: false, model: "model" });
});

test.each([
  { words: 4 },
  { words: "13-15", avoid: "spoons" },
  { level: 1, neutral: true, avoid: ["fill"] },
  { level: 3, paragraph: true, endDecay: 0.9 },
])("%j holds, in samples too", async (controls) => {
  const { text, forced, alternatives } = await captioner.caption(COFFEE, { ...controls, count: 2 });
  for (const each of [text, alternatives[0].text, alternatives[1].text]) {
    expect(violations(each, controls)).toEqual([]);
    if (controls.avoid) expect(each).not.toMatch(controls.neutral ? /filling/ : /spoon/);
  }
  expect(forced).toBe(true);
});

test("a paragraph that it knows needs no forcing", async () => {
  const caption = await captioner.caption(ROCKET, { level: 2, paragraph: true });
  expect(caption).toMatchObject({ text: PHOTOS.rocket[1], forced: false });
});

test.each([{ lang: "de" }, { words: 130 }])("%j is refused by name, before the image is read", async (controls) => {
  const refusal = { code: "unsupported_control", message: expect.stringMatching(`^${Object.keys(controls)[0]} `) };
  await expect(captioner.caption("absent.jpg", controls)).rejects.toMatchObject(refusal);
});

test("a sequence masks from a tenth of the slots to all, and asks for exactly those", () => {
  const layout = new Words(["dog"]).layOut("dog ".repeat(12));
  const counts = new Set();
  for (let seed = 0; seed < 300; seed++) {
    const { tokens, asked, targets } = masked(layout, new Random(seed));
    expect(tokens).toEqual(layout.tokens.map((token, slot) => (asked.includes(slot) ? MASK : token)));
    expect(targets.map((target) => target === END)).toEqual(asked.map((slot) => slot >= 12));
    counts.add(asked.length);
  }
  expect([Math.min(...counts), Math.max(...counts), counts.size]).toEqual([2, 21, 20]);
});

test("a text is scored in four stretches, each seeing only the earlier ones", () => {
  const found = stretches(new Words(["dog"]).layOut("dog ".repeat(7)));
  expect(found.map(({ asked }) => asked.join(" "))).toEqual(["0 1", "2 3", "4 5", "6 7"]);
  expect(found.map(({ tokens }) => 11 - tokens.filter((token) => token === MASK).length)).toEqual([0, 2, 4, 6]);
});

test("a photo's own texts are likelier than another's, however they are batched", async () => {
  const curriculum = await labertCurriculum(captions, { ...options, from: model }, new Starts(options.out));
  const learner = await curriculum.learner(curriculum.parameters);
  const extended = [PHOTOS.cat[1], PHOTOS.rocket[0], PHOTOS.cat[0], PHOTOS.coffee[1]];
  const example = { ...curriculum.examples.train[0], texts: [], extended };
  const found = await learner.likelihoods(example);
  const [alone] = await learner.likelihoods({ ...example, extended: [extended[2]] }).finally(learner.close);
  expect(found.map((value) => value > -0.5)).toEqual([true, false, true, false]);
  expect(alone).toBeCloseTo(found[2], 4);
});

test("the loss counts an end as half a word", async () => {
  const curriculum = await labertCurriculum(captions, options, new Starts(options.out));
  const learner = await curriculum.learner(curriculum.parameters);
  const example = { ...curriculum.examples.train[0], texts: ["Zebra."] };
  // Every slot is masked, and a new network knows only each token's prior.
  const random = { pick: ([first]) => first, integer: (_, most) => most, shuffled: (slots) => slots };
  const loss = await learner
    .loss([{ example, features: await learner.features(example), random }])
    .finally(learner.close);
  const prior = [...curriculum.parameters["head.bias"].data];
  const all = Math.log(prior.reduce((total, logit, token) => total + Math.exp(token === MASK ? logit - 2 : logit), 0));
  expect(loss).toMatchObject({ tokens: 6, total: expect.closeTo(all - prior[2] + 5 * (all - prior[END]), 3) });
});

test("tuning keeps the network, and adds new words", async () => {
  const out = join(folder, "tuned");
  const data = file("new.jsonl", [["cat", "Whiskers naps."]]);
  await train(data, { from: model, images: SETTINGS.images, epochs: 200, batch: 8, rate: 0.003, threads: 1, out });
  const tuned = await Captioner.load({ model: out, cacheFeatures: true, threads: 1 });
  expect((await tuned.caption(CAT).finally(() => tuned.close())).text).toBe("Whiskers naps.");
});

test("the paper's size is a preset", () => {
  expect(LABERT_SIZES.paper).toMatchObject({ layers: 12, heads: 12, width: 768, regions: 100 });
  expect(labertShapes(LABERT_SIZES.paper, 100)["layers.11.mlp.in.weight"]).toEqual([768, 3072]);
});

test("100 regions are a 10 × 10 grid, in training and in captioning", async () => {
  const [wide, out] = [join(folder, "wide"), join(folder, "wide-tuned")];
  const saved = await readLabert(model);
  await writeLabert(wide, { ...saved, design: { ...saved.design, regions: 100 } }, {}, "");
  const data = file("one.jsonl", [["cat", PHOTOS.cat[0]]]);
  const tuning = { from: wide, images: SETTINGS.images, epochs: 2, batch: 2, threads: 1, out };
  const curriculum = await labertCurriculum(data, tuning, new Starts(out));
  const learner = await curriculum.learner(curriculum.parameters);
  const { data: rows, shape } = await learner.features(curriculum.examples.train[0]).finally(learner.close);
  expect(shape[0]).toBe(17 + 100);
  expect([...rows.slice(-5)]).toEqual([0.9, 0.9, 1, 1, 0.01].map((value) => expect.closeTo(value)));

  await train(data, tuning);
  expect(JSON.parse(readFileSync(join(out, "config.json"), "utf8")).design.regions).toBe(100);
  const tuned = await Captioner.load({ model: out, cacheFeatures: true, threads: 1 });
  expect((await tuned.caption(CAT).finally(() => tuned.close())).text).toBe(PHOTOS.cat[0]);
});

test.each([
  [{ conditioning: "none" }, 'conditioning needs the network "encoder-decoder"'],
  [{ controls: false }, 'controls needs the network "encoder-decoder"'],
  [{ size: "tiny-deep" }, "one of tiny, small, paper"],
  [{ from: "bert-tiny" }, "Expected nothing for size"],
  [{ from: "bert-tiny", size: undefined, network: "encoder-decoder" }, "Expected labert for network"],
  [{ from: "bert-tiny", family: "adapter" }, "Expected compact for family"],
  [{ network: undefined, leftToRight: true }, 'leftToRight needs the network "labert"'],
  [{ network: undefined, endLogit: false }, 'endLogit needs the network "labert"'],
  [{ from: model, endLogit: false }, "Expected true for endLogit"],
  [{ from: "compact" }, "Expected a LaBERT for from"],
  [{ from: model, size: "small" }, "Expected tiny for size"],
  [{ from: model, network: "encoder-decoder" }, "Expected labert for network"],
  [{ network: undefined, skeletonsFrom: model }, "Expected an encoder-decoder for skeletonsFrom"],
])("misfit options are refused before anything is written (%#)", async (misfit, message) => {
  await expect(train(captions, { ...options, ...misfit })).rejects.toThrow(message);
  expect(existsSync(options.out)).toBe(false);
});
