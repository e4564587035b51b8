import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { ptbTokens } from "../../src/text/ptb.js";

const fixture = (name: string): string => readFileSync(new URL(`../fixtures/metrics/${name}`, import.meta.url), "utf8");
const kit: string[] = JSON.parse(fixture("expected.json")).tokens;
const awkward = fixture("awkward.txt").trimEnd().split("\n");

test.each(awkward.map((line, at) => [line, kit[at]]))("the COCO kit's tokens come from: %s", (line, tokens) => {
  expect(ptbTokens(line, "en").join(" ")).toBe(tokens);
});

test.each([
  [
    "fr",
    "L’homme qu'elle voit aujourd'hui : « un cerf-volant » !",
    "l' homme qu' elle voit aujourd'hui un cerf-volant",
  ],
  ["fr", "L'enfant s'assoit.", "l' enfant s' assoit"],
  ["it", "Un'auto (rossa) sull'erba, dell’isola.", "un' auto rossa sull' erba dell' isola"],
  ["de", "Ein Mann auf der Straße ruft „Grüß Gott“ für 3,50 €.", "ein mann auf der straße ruft grüß gott für 3,50 €"],
  ["es", "¿Un niño en el mar? ¡Sí, en el mar.", "un niño en el mar sí en el mar"],
  ["hi", "एक लड़की पेड़ के नीचे बैठी है। दो कुत्ते हैं॥", "एक लड़की पेड़ के नीचे बैठी है दो कुत्ते हैं"],
])("%s is split by its own rules: %s", (lang, text, tokens) => {
  expect(ptbTokens(text, lang).join(" ")).toBe(tokens.normalize("NFC"));
});

test("a letter gives one token however Unicode spells it", () => {
  expect(ptbTokens("A cafe\u0301")).toEqual(["a", "caf\u00e9"]);
  expect(ptbTokens("पे\u095c", "hi")).toEqual(["पे\u0921\u093c"]);
  expect(ptbTokens("क्\u200dष", "hi")).toEqual(["क्ष"]);
});

test("a caption with no words has no tokens, and line breaks are spaces", () => {
  for (const text of ["", " \t", "...", "🐶"]) expect(ptbTokens(text)).toEqual([]);
  expect(ptbTokens("A dog\r\nruns\u2028home.")).toEqual(["a", "dog", "runs", "home"]);
});

test("no text gives an empty token, or one with a space in it", () => {
  const text = fc.oneof(fc.string(), fc.string({ unit: "binary" }));
  fc.assert(
    fc.property(text, fc.constantFrom(undefined, "en", "fr"), (caption, lang) => {
      for (const token of ptbTokens(caption, lang)) expect(token).toMatch(/^[^ \n]+$/);
    }),
    { seed: 1, numRuns: 500 },
  );
});
