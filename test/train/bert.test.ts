import { writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { END, FIRST_WORD, MASK, Words } from "../../src/decode/refine-words.js";
import { Captioner, train } from "../../src/index.js";
import { slotFeeds, slotInputs } from "../../src/models/labert/feeds.js";
import { readLabert } from "../../src/models/labert/folder.js";
import { Labert, labertShapes } from "../../src/networks/labert.js";
import { compile } from "../../src/tensor/runtime.js";
import { constant, elementCount, input } from "../../src/tensor/tensor.js";
import { bertNamed, bertWeights } from "../../src/train/labert/bert.js";
import { scratch } from "../datasets/scratch.js";

const tiny = bertNamed("bert-tiny");
const zeros = (shape) => ({ data: new Float32Array(elementCount(shape)), shape });

test("with no image in sight, a LaBERT that starts from BERT fills a slot as BERT does", async () => {
  // From BertForMaskedLM of Python transformers, for "a man is riding a [MASK] . . . . ." at positions 1 to 11.
  const logits = { a: -2.595, man: 1.332, is: -4.737, riding: -2.304, horse: 0, bike: -2.937, soup: -7.032 };
  const vocabulary = Object.keys(logits);
  const words = new Words(vocabulary);
  const design = { ...tiny.design, regions: 1 };
  const pretrained = await bertWeights(tiny, vocabulary, {});
  const parameters = Object.entries(labertShapes(design, words.size)).map(([name, shape]) => [
    name,
    constant(pretrained[name] ?? zeros(shape)),
  ]);
  const blank = input("blank", ["batch", 1, design.width]);
  const network = new Labert(design, Object.fromEntries(parameters));
  const program = await compile({ row: network.fill(slotInputs(words.size), { image: blank, summary: blank }) }, {});

  const tokens = words.layOut("a man is riding a horse").tokens.with(5, MASK);
  const feeds = slotFeeds(1, [{ tokens, asked: [5] }], { design, vocabulary });
  for (let place = 0; place <= tokens.length; place++) feeds.mask.data[place * (1 + tokens.length)] = -1e4;
  feeds.near.data.fill(0);
  const row = (
    await program.run({ ...feeds, blank: zeros([1, 1, design.width]) }).finally(program.close)
  ).row.data.subarray(FIRST_WORD);
  expect([...row.map((value) => value - row[vocabulary.indexOf("horse")])]).toEqual(
    Object.values(logits).map((logit) => expect.closeTo(logit, 1)),
  );
});

test("a word of several pieces starts as their mean, whatever its capitals and accents", async () => {
  const { data } = (await bertWeights(tiny, [", dog", "dog", "Café", "cafe", ". dog"], {}))["tokens.weight"];
  const row = (token) => [...data.subarray(token * 128, (token + 1) * 128)];
  const [, dog, capital, plain, stopped] = [0, 1, 2, 3, 4].map((at) => row(FIRST_WORD + at));
  expect(capital).toEqual(plain);
  expect(stopped).toEqual(dog.map((value, at) => expect.closeTo((value + row(END)[at]) / 2, 6)));
});

test("it learns captions from left to right, and with no logit for the end if that is turned off", async () => {
  const texts = { cat: "A cat is watching a bird.", coffee: "Some coffee, with foam on top, stands by a small spoon." };
  const [data, out] = [join(scratch(), "captions.jsonl"), join(scratch(), "model")];
  const rows = Object.entries(texts).map(([name, text]) => JSON.stringify({ file_name: `${name}.jpg`, text }));
  writeFileSync(data, rows.join("\n"));
  const options = { images: resolve("samples"), epochs: 240, batch: 8, threads: 1, out };
  await train(data, { ...options, from: "bert-tiny", leftToRight: true, endLogit: false });

  const { design, parameters } = await readLabert(out);
  expect(design).toEqual({ ...tiny.design, leftToRight: true });
  expect(new Set(parameters["ends.bias"].data)).toEqual(new Set([0]));
  const captioner = await Captioner.load({ model: out, cacheFeatures: true, threads: 1 });
  const written = await Promise.all(
    Object.keys(texts).map((name, at) => captioner.caption(`samples/${name}.jpg`, { level: at + 1, enforce: false })),
  ).finally(() => captioner.close());
  expect(written.map(({ text }) => text)).toEqual(Object.values(texts));
});
