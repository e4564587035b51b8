import { copyFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import sharp from "sharp";
import { afterAll, beforeAll, expect, test } from "vitest";
import { captionSource, readExamples as readWith } from "../../src/train/examples.js";

const folder = mkdtempSync(join(tmpdir(), "cutline-"));
afterAll(() => rmSync(folder, { recursive: true }));
beforeAll(async () => {
  for (let i = 0; i < 40; i++) {
    await sharp({ create: { width: 4, height: 4, channels: 3, background: { r: i, g: 0, b: 0 } } }).toFile(
      join(folder, `${i}.png`),
    );
  }
  writeFileSync(join(folder, "broken.jpg"), "not an image");
});

function table(...rows) {
  const path = join(folder, "data.csv");
  writeFileSync(path, rows.join("\n"));
  return path;
}

const readExamples = (data, options) => readWith(data, options, captionSource(options), 24);
const files = (examples) => examples.map((example) => example.file);

test("dev and test images are never trained on, and tokenised captions are closed up", async () => {
  const data = table("file,caption,split", "0.png,A dog 's  bowl .,train", "1.png,A cat.,val", "2.png,A cow.,test");
  const { train, dev } = await readExamples(data, {});
  expect(train).toMatchObject([{ file: "0.png", texts: ["A dog's bowl."] }]);
  expect(files(dev)).toEqual(["1.png"]);
});

test("with no dev split, one image in twenty is held out", async () => {
  const { train, dev } = await readExamples(
    table("file,caption", ...Array.from({ length: 40 }, (_, i) => `${i}.png,Red.`)),
    {},
  );
  expect([train.length, dev.length, new Set(files([...train, ...dev])).size]).toEqual([38, 2, 40]);
});

test("missing and broken images are all named before training starts, or left out aloud", async () => {
  const data = table(
    "file,caption",
    "0.png,Red.",
    "absent.jpg,Gone.",
    "broken.jpg,Bad.",
    `1.png,${"word ".repeat(201)}`,
  );
  await expect(readExamples(data, {})).rejects.toThrow(
    /3 of 4 images.*absent\.jpg.*broken\.jpg.*line 5.*over 200 words.*--skip-bad/,
  );
  const said = [];
  const { train } = await readExamples(data, { skipBad: true, onStatus: (message) => said.push(message) });
  expect(files(train)).toEqual(["0.png"]);
  expect(said.join()).toContain("3 of 4 images");
});

test("a data set whose images are all elsewhere points to --images", async () => {
  await expect(readExamples(table("file,caption", "absent.jpg,Gone."), { skipBad: true })).rejects.toThrow("--images");
});

test.each([undefined, "train"])(
  "extended captions of dev and test images are left out, with the split %s",
  async (split) => {
    const data = table("file,caption,split", "0.png,Zero.,train", "1.png,One.,val", "2.png,Two.,test");
    copyFileSync(join(folder, "2.png"), join(folder, "copy.png"));
    const extended = join(folder, "extended.csv");
    const rows = [
      "0.png,Zero.,",
      "0.png,Naught.,",
      "1.png,Uno.,",
      "2.png,Dos.,",
      "3.png,Three.,",
      "4.png,Four.,test",
      "copy.png,Two.,",
    ];
    writeFileSync(extended, ["file,caption,split", ...rows].join("\n"));
    const { train } = await readExamples(data, { extended, split });
    expect(train.map(({ file, texts, extended: noisy }) => [file, texts, noisy])).toEqual([
      ["0.png", ["Zero."], ["Naught."]],
      ["3.png", [], ["Three."]],
    ]);
  },
);
