import { expect, test } from "vitest";
import { score } from "../../src/score/score.js";
import { saved } from "../datasets/scratch.js";

const SHORT = "a dog runs on grass";
const LONG = "a small brown dog runs on the green grass outside";
const REFERENCES = ["a.jpg", "b.jpg"].map((file) => ({ file, text: [SHORT, LONG] }));

function results(...lines: Record<string, unknown>[]): string {
  const line = (fields: object): string => JSON.stringify({ confidence: 0.5, model: "base", words: 5, ...fields });
  return saved("out.jsonl", lines.map(line).join("\n"));
}

test("a result's own word count is no request", async () => {
  const { scores } = await score(results({ file: "a.jpg", text: SHORT }), REFERENCES, {
    metrics: ["control", "length"],
  });
  expect(scores).toEqual({ meanWords: 5 });
});

test("a line's request replaces the option's length, and adds to its mentions", async () => {
  const path = results(
    { file: "a.jpg", text: SHORT, input_words: "5", mention: "grass|cat" },
    { file: "b.jpg", text: LONG },
  );
  const { scores } = await score(path, REFERENCES, { metrics: ["control"], words: 12, mention: "Dog" });
  expect(scores).toEqual({ controlPrecision: 1, exactLength: 1 / 2, mentionRate: 3 / 4 });
});

test("an image may be asked for each level, and a level's quality is that of the captions in it", async () => {
  const path = results(
    { file: "a.jpg", text: SHORT, level: 1 },
    { file: "a.jpg", text: LONG, level: 2 },
    { file: "b.jpg", text: SHORT, level: 1 },
    { file: "b.jpg", text: "zebras", level: 2 },
  );
  const { scores, counts, byLevel } = await score(path, REFERENCES, { metrics: ["rouge", "control"], byLevel: true });
  expect(counts).toMatchObject({ images: 2, captions: 4, duplicates: 0 });
  expect(scores).toEqual({ rougeL: 3 / 4, controlPrecision: 3 / 4 });
  expect(byLevel).toEqual([
    { level: 1, captions: 2, inLevel: 2, scores: { rougeL: 1, controlPrecision: 1 } },
    { level: 2, captions: 2, inLevel: 1, scores: { rougeL: 1, controlPrecision: 1 / 2 } },
  ]);
});

test("a request that cannot be read is reported", async () => {
  const { warnings } = await score(results({ file: "a.jpg", text: SHORT, level: "easy" }), REFERENCES, {
    metrics: ["rouge"],
  });
  expect(warnings[0]).toMatch(/requests that cannot be read.*line 1.*"easy"/);
});

test("repetition is the share of 4-grams that came before in the same text", async () => {
  const candidates = [
    { file: "a.jpg", text: "A man and his dog, a man and his dog." },
    { file: "b.jpg", text: "a man and his" },
  ];
  const { scores } = await score(candidates, REFERENCES, { metrics: ["repetition", "gender"] });
  expect(scores).toEqual({ repetition: 2 / 8, genderedWords: 6 });
});

test("a skeleton is the plan where there is one, against the lemmas of all references", async () => {
  const references = [1, 2].map((id) => ({ id, text: ["a dog on the grass", "the dogs in a park with a ball"] }));
  const candidates = [
    { id: 1, text: "the dogs on a sofa" },
    { id: 2, text: "a zebra", skeleton: ["dog", "grass", "park", "ball"] },
  ];
  const { scores } = await score(candidates, references, { metrics: ["skeleton"] });
  expect(scores).toEqual({ skeletonPrecision: 3 / 4, skeletonRecall: 5 / 8, skeletonF: expect.closeTo(2 / 3) });
});
