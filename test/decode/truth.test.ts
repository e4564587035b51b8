import { expect, it } from "vitest";
import { parseControls } from "../../src/controls/controls.js";
import { search } from "../../src/decode/search.js";
import { chanceOfTruth, wordProbabilities } from "../../src/decode/truth.js";
import { FakeScorer, ngramModel, tokenizerOf } from "./models.js";

function tokensOf(pieces: [string, number][]) {
  let text = "";
  return pieces.map(([piece, probability]) => {
    text += piece;
    return { text, logProbability: Math.log(probability) };
  });
}

it("a content word is as likely as all its pieces, and function words and marks do not count", () => {
  const tokens = tokensOf([
    ["Mon", 0.5],
    ["goose", 0.4],
    [" on", 0.1],
    [" a", 0.1],
    [" log", 0.9],
    [".", 0.1],
  ]);
  expect(wordProbabilities(tokens)).toEqual([
    ["mongoose", expect.closeTo(0.2)],
    ["log", expect.closeTo(0.9)],
  ]);
});

it("one guessed word costs more than mild doubt about every word, at the same mean likelihood", () => {
  const words = ["Red", " wool", " winter", " coat"];
  const mild = chanceOfTruth(tokensOf(words.map((word) => [word, 0.5])));
  const guessed = chanceOfTruth(tokensOf(words.map((word, at) => [word, at === 1 ? 0.5 ** 4 : 1])));
  expect(mild).toBeGreaterThan(0.75);
  expect(guessed).toBeLessThan(0.6);
});

async function describe(texts: string[], controls = {}) {
  const vocabulary = tokenizerOf(` ${texts.join(" ")}`.match(/ \w+/g) ?? []);
  const scorer = new FakeScorer(ngramModel(texts, vocabulary), vocabulary);
  return search(scorer, vocabulary, parseControls({ style: "descriptive", ...controls }));
}

const COLOURS = ["red", "blue", "green", "white", "pink", "gray", "gold", "brown"];
const striped = (colours: string[]) => [
  ...colours.map((it) => `Black bike helmet with ${it} stripes.`),
  "Black bike helmet.",
];

it("a description ends before a guess, and goes on to a detail that the model is sure of", async () => {
  expect((await describe(striped(COLOURS))).text).toBe("Black bike helmet.");
  expect((await describe(striped(COLOURS.map(() => "red")))).text).toBe("Black bike helmet with red stripes.");
});

it("a length that calls for the guess gets it, with a lower confidence", async () => {
  const [short, long] = [await describe(striped(COLOURS)), await describe(striped(COLOURS), { words: 6 })];
  expect(long.text).toMatch(/^Black bike helmet with \w+ stripes\.$/);
  expect(long.confidence).toBeLessThan(0.75 * short.confidence);
});

it("a description of two words gives way to a longer one that is in some doubt", async () => {
  const texts = ["Old photo.", "Old photo.", "Old photo of a ship.", "Old photo of a ship.", "Old photo of a car."];
  expect((await describe(texts)).text).toBe("Old photo of a ship.");
});
