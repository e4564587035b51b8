import { expect, test } from "vitest";
import { synsetsOf } from "../../src/text/wordnet.js";

const synonyms = (a: string, b: string): boolean => synsetsOf(a).some((synset) => synsetsOf(b).includes(synset));

test.each([
  ["sofa", "couch"],
  ["cars", "automobile"],
  ["children", "kid"],
  ["ran", "running"],
  ["biggest", "large"],
  ["Hot Dog", "frankfurter"],
])("%s shares a sense with %s", (a, b) => {
  expect(synonyms(a, b)).toBe(true);
});

test.each([
  ["dog", "cat"],
  ["bed", "be"],
  ["entity", "breathe"],
])("%s shares no sense with %s", (a, b) => {
  expect(synonyms(a, b)).toBe(false);
});

test("the first and last nouns of the index are found", () => {
  expect(synsetsOf("'hood")).toHaveLength(1);
  expect(synsetsOf("zyrian")).toHaveLength(1);
});

test("what is no English word has no senses", () => {
  for (const word of ["", " ", "!", "zzzz", "कुत्ता", "__proto__"]) expect(synsetsOf(word)).toEqual([]);
});
