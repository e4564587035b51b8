import { expect, test } from "vitest";
import { cardOf } from "../../src/train/card.js";

test("a model that was trained on from multilingual says so in its card, and no other does", () => {
  expect(cardOf("A model on", "a/b", { from: "multilingual" })).toContain("non-commercial use only");
  expect(cardOf("A model on", "a/b", { from: "compact" })).not.toContain("non-commercial");
});
