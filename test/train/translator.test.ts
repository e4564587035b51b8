import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { train } from "../../src/index.js";
import { requestFor } from "../../src/models/abilities.js";
import { findModel } from "../../src/models/registry.js";
import { loadReader, sentencesIn } from "../../src/models/translator/english.js";
import { loadWriter } from "../../src/models/translator/model.js";
import { translationOf } from "../../src/models/translator/writer.js";
import { align, tokensOf } from "../../src/train/translator/align.js";
import { readPairs } from "../../src/train/translator/pairs.js";
import { saved, scratch } from "../datasets/scratch.js";

test("a new language is learned from one file, in a run that is stopped and goes on", async () => {
  const [header, ...rows] = readFileSync("recipes/translator/pt.tsv", "utf8").trim().split("\n");
  const data = saved("pt.tsv", [header, ...rows.filter((row) => /^(Logo|Flag) |^\S+\t/.test(row))].join("\n"));
  const options = { out: join(scratch(), "pt"), from: "translator", epochs: 4, batch: 8 };
  const stop = new AbortController();
  await expect(train(data, { ...options, signal: stop.signal, onStep: () => stop.abort() })).rejects.toThrow();
  const steps: number[] = [];
  await train(data, { ...options, onStep: ({ step }) => steps.push(step) });
  expect(steps[0]).toBe(2);

  const request = requestFor(await findModel(options.out), {});
  const [reader, writer] = [await loadReader({}), await loadWriter(options.out, "pt", {})];
  const { text } = await (await translationOf(writer, reader, "Logo with a red star.", []))(request);
  await Promise.all([reader.close(), writer.program.close()]);
  expect([request.tag, text]).toEqual(["pt", expect.stringMatching(/^Logotipo com .*estrela vermelh/)]);
});

test("a compound is aligned part by part, and a glossary's phrase as a whole", () => {
  const glossary = new Map(
    Object.entries({ wood: "Holz", table: "Tisch", titled: "mit dem Titel" }).map(([key, form]) => [key, [[form, ""]]]),
  );
  const [words] = sentencesIn('wood table titled "A"', [], () => true);
  const [{ links }] = align([{ words, tokens: tokensOf('Holztisch mit dem Titel "A"') }], glossary);
  expect(links.map(({ form, slot }) => `${form} ${slot}`)).toEqual([
    "Holz‿ 1",
    "Tisch 2",
    "mit dem Titel 3",
    '"A" 4',
    " 0",
  ]);
});

test("single words make the glossary, in any kind of table", async () => {
  const path = saved("nl.csv", '\ufeffEN;nl;Gender\r\nCat;kat;F\r\n"A ""big"" cat.";Een kat.;\r\n');
  expect(await readPairs(path)).toMatchObject({
    lang: "nl",
    captions: [{ english: 'A "big" cat.', text: "Een kat." }],
    glossary: new Map([["cat", [["kat", "f"]]]]),
  });
});

test.each([
  ["english,dutch\nA cat.,Een kat.", {}, /a\.csv.*a column "en"/],
  ["en,nl,pt\nA cat.,Een kat.,Um gato.", {}, /a\.csv, line 2: .*nl, pt/],
  ["en,nl\nA cat.,", {}, /line 2: it has no text in "nl"/],
  ["en,nl\n{name} sits.,Rex zit.", {}, /line 2: only one side has \{name\}/],
  ["en,nl\ncat,kat", {}, /no translated caption/],
  ["en,nl\nA cat.,Een kat.", { rank: 4 }, /rank is not an option/],
])("the pairs %j with %j are refused", async (text, options, message) => {
  const run = train(saved("a.csv", text), { out: join(scratch(), "out"), family: "translator", ...options });
  await expect(run).rejects.toThrow(message);
});
