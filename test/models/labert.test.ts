import { expect, test } from "vitest";
import { Random } from "../../src/core/random.js";
import { readLabert } from "../../src/models/labert/folder.js";
import { compileLabert } from "../../src/models/labert/model.js";
import { REGION } from "../../src/networks/transformer.js";
import { levelOf } from "../../src/text/words.js";
import { describeContract } from "./contract.js";

describeContract("the shipped LaBERT", { model: "labert", cacheFeatures: true, threads: 1 }, (loaded) => {
  test.each([1, 3, 5, 7])("names the subject and keeps level %i, with nothing enforced", async (level) => {
    const { text, words } = await loaded().caption("samples/cat.jpg", { level, enforce: false });
    expect(text).toMatch(/\bcat\b/);
    expect(levelOf(words)).toBe(level);
  });
});

test("from left to right, a slot sees every earlier token, and neither its own nor a later one", async () => {
  const network = await compileLabert(await readLabert("models/labert"), { threads: 1 });
  const random = new Random(1);
  const data = new Float32Array(17 * REGION).map(() => random.normal());
  const { fill, words } = await network.embedImage({ data, shape: [17, REGION] });
  const fifth = async (text, slots) => {
    const tokens = words.layOut(text).tokens.slice(0, slots);
    return [...(await fill(1, [{ tokens, asked: [4], leftToRight: true }]))[0]];
  };
  const row = (await fifth("a man riding a horse on a beach")).map((value) => expect.closeTo(value, 3));
  expect(await fifth("a man riding a wave in the sea")).toEqual(row);
  expect(await fifth("a man riding a wave", 5)).toEqual(row);
  expect(await fifth("one man riding a horse on a beach")).not.toEqual(row);
  await network.close();
});
