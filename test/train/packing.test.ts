import { expect, test } from "vitest";
import { parseControls } from "../../src/controls/controls.js";
import { chain } from "../../src/models/smolvlm/decoder.js";
import { pack } from "../../src/train/adapter/packing.js";
import { tokenizerOf } from "../decode/models.js";

const tokenizer = tokenizerOf([" Caption", " Red", " Blue", " cup", " mug"]);
const spelled = (token) => Buffer.from(tokenizer.pieces[token]).toString();

/** Packs with each token standing as its own embedding. Gives how many tokens run, and what each answer follows. */
function packed(sequences) {
  let count = 0;
  const encoding = {
    branch: (tokens, parent) => chain(parent, tokens),
    feeds(nodes) {
      count = nodes.length;
    },
  };
  const { answers } = pack(sequences, encoding, {
    steering: { prompt: () => tokenizer.encode(" Caption:") },
    tokenizer,
  });
  const textOf = (node) => (node ? textOf(node.parent) + spelled(node.embedding) : "");
  return { count, answers: answers.map(({ node, target, rejected }) => [textOf(node), spelled(target), rejected]) };
}

test("texts for one request share the tokens that they start with, and each answer follows its own text", () => {
  const request = parseControls({});
  const sequences = [
    { request, text: "Red cup", draft: "Red mug" },
    { request: parseControls({}), text: "Blue cup" },
  ];
  expect(packed(sequences)).toEqual({
    count: 7,
    answers: [
      [" Caption:", " Red", false],
      [" Caption: Red", " cup", false],
      [" Caption: Red cup", "", false],
      [" Caption:", " Red", true],
      [" Caption: Red", " mug", true],
      [" Caption: Red mug", "", true],
      [" Caption:", " Blue", false],
      [" Caption: Blue", " cup", false],
      [" Caption: Blue cup", "", false],
    ],
  });
});

test("the same text under another length shares nothing, since each token is told the countdown", () => {
  const sequences = [{}, { words: 2 }].map((controls) => ({ request: parseControls(controls), text: "Red cup" }));
  expect(packed(sequences).count).toBe(8);
});
