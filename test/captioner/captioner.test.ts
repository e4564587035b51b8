import { beforeAll, expect, test } from "vitest";
import { type Caption, Captioner } from "../../src/index.js";
import { describeContract } from "../models/contract.js";
import { defaultModelTests } from "../models/default.js";

const COFFEE = "samples/coffee.jpg";

// Beyond the contract, a shipped model must see what is in a photo. Nothing here expects one wording.
// `small` is of the default's family, and release/renamed.test.ts holds it to the weights that were released.
for (const model of ["default", "compact", "multilingual", "base"]) {
  // Other tests share the cached features. Compact's are cheap, so it runs the tower as a user's call does.
  describeContract(`the ${model} model`, { model, cacheFeatures: model !== "compact" }, (loaded) => {
    const caption = (controls) => loaded().caption(COFFEE, controls);
    let plain: Caption;
    beforeAll(async () => {
      plain = await caption({});
    });

    test("says what is in a photo", () => {
      expect(plain.text).toMatch(/coffee|espresso|cup|mug|drink/i);
    });

    test("does not ramble to put off a rare mention", async () => {
      expect((await caption({ mention: "espresso" })).words).toBeLessThan(plain.words + 10);
    });

    test("ends on a whole word when characters run out", async () => {
      const { text } = plain;
      const longest = text.match(/\p{L}+/gu).reduce((a, b) => (b.length >= a.length ? b : a));
      const cut = longest.slice(0, -1);
      const limited = await caption({ maxChars: Math.max(12, text.lastIndexOf(longest) + cut.length) });
      expect(limited.text.match(/\p{L}+/gu).at(-1)).not.toBe(cut);
    });

    test.runIf(model !== "base")("obeys a length with nothing enforced", async () => {
      for (const words of [6, 16]) {
        expect(Math.abs((await caption({ words, enforce: false })).words - words)).toBeLessThanOrEqual(1);
      }
    });

    // The default seldom takes up a mention by itself, and leaves that to the decoder.
    test.runIf(model !== "base" && model !== "default")("obeys a mention with nothing enforced", async () => {
      const mention = ["spoon", "plate", "table", "breakfast"].find((word) => !plain.text.includes(word));
      expect((await caption({ mention, enforce: false })).text).toContain(mention);
    });

    test.runIf(model !== "base")("predicts a skeleton that can be given back, or edited", async () => {
      const planned = await caption({ predictSkeleton: true, words: 7 });
      expect(await caption({ skeleton: planned.skeleton, words: 7 })).toEqual(planned);
      const [banned] = planned.skeleton;
      expect((await caption({ predictSkeleton: true, avoid: banned, words: 7 })).skeleton).not.toContain(banned);
      expect((await caption({ skeleton: ["spoon", "rest", "plate"] })).text).toMatch(/spoon|plate/i);
      const tight = { predictSkeleton: true, mention: "espresso", avoid: "plate", words: 14, maxChars: 125 };
      expect((await caption(tight)).skeleton.join(" ")).not.toMatch(/\b(of|on|a|the)\b/);
    });

    if (model === "default") defaultModelTests(loaded);
  });
}

test.each([
  [{ model: "nope" }, "invalid_model", "nope"],
  [{ precision: "int4" }, "invalid_argument", "for precision but received 'int4'"],
  [{ workers: -1 }, "invalid_argument", "for workers but received -1"],
  [{ modle: "base" }, "invalid_argument", "modle"],
])("loading with %j is refused by name", async (options, code, words) => {
  await expect(Captioner.load(options)).rejects.toMatchObject({ code, message: expect.stringContaining(words) });
});
