import { cpSync, mkdtempSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeEach, expect, test } from "vitest";
import { parseControls } from "../../src/controls/controls.js";
import { Captioner } from "../../src/index.js";
import { readCompact } from "../../src/models/compact/folder.js";
import { signalsOf } from "../../src/models/signals.js";
import { readAdapter } from "../../src/models/smolvlm/folder.js";

const folder = mkdtempSync(join(tmpdir(), "cutline-"));
const config = join(folder, "config.json");
beforeEach(() => cpSync("models/small", folder, { recursive: true }));
afterAll(() => rmSync(folder, { recursive: true }));

const edit = (from, to) => () => writeFileSync(config, readFileSync(config, "utf8").replace(from, to));

test.each([
  ["a later format", edit(/"version": \d/, '"version": 99'), /config\.json.*version 99.*newer cutline/],
  ["other frozen weights", edit("d039ab0d", "00000000"), /config\.json.*frozen\.revision/],
  ["another tower", edit("one-tile-512", "merged-256"), /config\.json.*frozen\.tower/],
  ["the wrong rank", edit('"rank": 16', '"rank": 8'), /adapter\.safetensors.*shape \[576,8\]/],
  ["a config that is not JSON", edit("{", ""), /config\.json.*not JSON/],
  ["a config that is too deep", edit("{", `{"a":${"[".repeat(5000)}${"]".repeat(5000)},`), /config\.json.*nested more/],
  ["someone else's config", () => writeFileSync(config, '{"model_type":"bert"}'), /does not describe a cutline model/],
  ["no second adapter", () => rmSync(join(folder, "short"), { recursive: true }), /short: there is no such folder/],
  ["no config", () => rmSync(config), /has no config\.json/],
  [
    "weights that were cut short",
    () => truncateSync(join(folder, "adapter.safetensors"), 1e6),
    /adapter\.safetensors.*cut short/,
  ],
])("a model folder with %s is refused, with the file and the cause", async (_, damage, message) => {
  damage();
  await expect(Captioner.load({ model: folder })).rejects.toMatchObject({
    code: "invalid_model",
    message: expect.stringMatching(message),
  });
});

test("models of format version 1 open whole, and are not told of repeats, which they never learned", async () => {
  expect(readFileSync("models/small/short/config.json", "utf8")).toContain('"version": 1');
  expect((await readAdapter("models/small/short")).design).toMatchObject({ rank: 16, echoes: false });
  expect(readFileSync("models/multilingual/config.json", "utf8")).toContain('"version": 1');
  expect((await readCompact("models/multilingual")).writer.design).toMatchObject({ controls: true, echoes: false });
});

test("the small model's second adapter writes sentences of under 15 words, and its first the rest, with nothing enforced", async () => {
  edit('"short": true', '"short": false')();
  const written = [];
  for (const model of ["small", "models/small/short", folder]) {
    const captioner = await Captioner.load({ model, cacheFeatures: true });
    const asked = [{ mention: "breakfast" }, { words: 15 }];
    const all = asked.map((controls) => captioner.caption("samples/coffee.jpg", { ...controls, enforce: false }));
    written.push((await Promise.all(all)).map(({ text, confidence }) => `${text} ${confidence}`));
    await captioner.close();
  }
  const [both, short, long] = written;
  expect(both).toEqual([short[0], long[1]]);
  expect(both[0]).toContain("breakfast");
  expect(both).not.toEqual(short);
  expect(both).not.toEqual(long);
});

test("the signals of format version 1 are the ones that saved adapters were trained on", () => {
  const request = parseControls({ words: "2-5", maxChars: 45, mention: ["dog", "frisbee"] });
  const { exp, log } = Math;
  // biome-ignore format: one control a line
  const expected = [
    1,
    4, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 1, 1, 0,
    0, 0, 0, 4, 0, 0, 0, 0, 1, log(4) / 3, 1 / 4, exp(-3 / 4), exp(-3 / 10), 1,
    1, log(41) / 5, exp(-40 / 3), exp(-5), exp(-2), exp(-0.8), 0, 0,
    1, 1, 0, exp(-3 / 4),
    0, 0,
  ];
  expect([...signalsOf({ request, text: "A dog" })]).toEqual(expected.map((value) => expect.closeTo(value, 6)));
});
