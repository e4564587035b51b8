import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratch } from "../datasets/scratch.js";
import { cutline, jsonLines, start } from "./spawn.js";

const CAT = readFileSync("samples/cat.jpg");
const COMPACT = ["--model", "compact", "--threads", "1"];

test("one image, here from stdin, prints only its caption", async () => {
  const { child, ended } = start("caption", "-", "--words", "7", "--mention", "soft, warm", ...COMPACT);
  child.stdin.end(CAT);
  const { code, stdout } = await ended;
  expect(code).toBe(0);
  expect(stdout).toMatch(/^(\S+ ){6}\S+\n$/);
  expect(stdout).toMatch(/soft, warm/i);
});

test("a folder prints a name and a tab before each caption, alternatives included", async () => {
  const folder = scratch({ "a\tcat.jpg": CAT, "notes.txt": "x" });
  const flags = ["--words", "6", "--count", "2", "--seed", "1", ...COMPACT];
  const { code, stdout, stderr } = await cutline("caption", folder, ...flags);
  expect(code).toBe(0);
  const line = [join(folder, "a\\tcat.jpg"), expect.stringMatching(/^(\S+ ){5}\S+$/)];
  expect(
    stdout
      .trimEnd()
      .split("\n")
      .map((text) => text.split("\t")),
  ).toEqual([line, line, line]);
  expect(stderr).toContain("1 captioned, 1 skipped");
});

test("a shop's spreadsheet gives one line for each row, in order", async () => {
  const rows = [
    "Spring range",
    "SKU;Image;Product name;Words;model",
    "007;img\\cat.jpg;Zoë;;X1",
    "008;img\\cat.jpg;;Oct-19;X2",
    "009;img\\cat.jpg;;5;X3",
  ];
  const folder = scratch({ "img/cat.jpg": CAT, "shop.csv": Buffer.from(rows.join("\r\n"), "latin1") });
  const out = join(folder, "out.jsonl");
  const flags = ["--column", "mention=Product name", "--words", "8", "--out", out, ...COMPACT];
  const { code, stdout, stderr } = await cutline("caption", "--manifest", join(folder, "shop.csv"), ...flags);
  expect({ code, stdout }).toEqual({ code: 1, stdout: "" });
  expect(stderr).toContain("2 captioned, 1 failed");
  const [first, ...rest] = jsonLines(readFileSync(out, "utf8"));
  expect(first).toEqual({
    file: "img\\cat.jpg",
    text: expect.stringMatching(/Zoë/i),
    lang: "en",
    skeleton: expect.any(Array),
    words: 8,
    confidence: expect.any(Number),
    forced: expect.any(Boolean),
    model: expect.any(String),
    SKU: "007",
    Image: "img\\cat.jpg",
    "Product name": "Zoë",
    input_model: "X1",
    mention: ["Zoë"],
  });
  expect(rest).toMatchObject([
    { SKU: "008", error: { code: "invalid_controls", message: expect.stringContaining("line 4") } },
    { SKU: "009", words: 5 },
  ]);
});

test("Ctrl-C keeps the finished lines and prints no stack", async () => {
  const { child, ended } = start("caption", ...Array(50).fill("samples/cat.jpg"), "--words", "5", "--json", ...COMPACT);
  await once(child.stdout, "data");
  child.kill("SIGINT");
  const { code, stdout, stderr } = await ended;
  expect(code).toBe(130);
  expect(jsonLines(stdout)[0]).toMatchObject({ file: "samples/cat.jpg", words: 5 });
  expect(stderr).not.toMatch(/error/i);
});
