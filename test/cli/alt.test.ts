import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { readableDiff } from "../../src/cli/alt.js";
import { scratch } from "../datasets/scratch.js";
import { cutline } from "./spawn.js";

const CAT = readFileSync("samples/cat.jpg");
const COMPACT = ["--model", "compact", "--threads", "1"];

test("the diff is a patch that does what --write does, and a second run changes nothing", async () => {
  const html = [
    '<meta charset="windows-1252"><p>caf\xe9',
    '<img src="gone.jpg"><img src="logo.svg">',
    '<img src="/cat.jpg"><img src="cat.jpg" alt="">',
    '<img src="https://example.com/a.jpg"><img :src="a">',
    '<img src="cat.jpg" lang="ja"><img src="cat.jpg" lang="fr">',
  ].join("\r\n");
  const files = {
    "cat.jpg": CAT,
    "logo.svg": "not a drawing",
    "a.html": Buffer.from(html, "latin1"),
    "b.md": "![](cat.jpg)",
  };
  const [patched, written] = [scratch(files), scratch(files)];
  const pages = (folder: string) => ["a.html", "b.md"].map((name) => readFileSync(join(folder, name), "latin1"));
  const flags = ["--mention", "Zoë", ...COMPACT];

  const command = [resolve("dist/cli/main.js"), "alt", ".", "--root", ".", ...flags];
  const shown = spawnSync(process.execPath, command, { cwd: patched });
  expect(shown.status).toBe(1);
  expect(shown.stderr.toString().trimEnd().split("\n").slice(-5)).toEqual([
    "error: ./a.html, line 2: Cannot read gone.jpg: no such file or folder",
    expect.stringMatching(/a\.html, line 2: .*logo\.svg/),
    expect.stringMatching(/a\.html, line 5: No model writes the language "ja"/),
    expect.stringMatching(/a\.html, line 5: lang "fr" is not supported by the model compact/),
    "2 to fill in 2 of 2 pages, 4 failed, 1 skipped (not local files), 1 skipped (set by a template). Add --write to change the pages. Add --list to see what was skipped.",
  ]);
  expect(pages(patched)).toEqual([html, "![](cat.jpg)"]);

  await cutline("alt", written, "--root", written, "--write", ...flags);
  const caption = /^!\[(.{10,125})\]\(cat\.jpg\)$/.exec(readFileSync(join(written, "b.md"), "utf8"))?.[1];
  expect(caption).toMatch(/\bcat\b/);
  expect(caption).toContain("Zoë");
  expect(pages(written)[0]).toBe(html.replace('"/cat.jpg"', `"/cat.jpg" alt="${caption}"`));
  spawnSync("git", ["-c", "core.autocrlf=false", "apply"], { cwd: patched, input: shown.stdout });
  expect(pages(patched)).toEqual(pages(written));

  const again = await cutline("alt", written, "--root", written, "--write", ...flags);
  expect(again).toMatchObject({ stdout: "", stderr: expect.stringContaining("0 filled in 0 of 2 pages") });
});

test("a page's own language wins over --lang", async () => {
  const folder = scratch({ "cat.jpg": CAT, "a.md": "---\nlang: fr-CA\n---\n![](cat.jpg)\n", "b.md": "![](cat.jpg)\n" });
  const flags = ["--lang", "de", "--max-chars", "40", "--model", "multilingual"];
  const { code, stdout } = await cutline("alt", join(folder, "*.md"), ...flags);
  expect(code).toBe(0);
  expect(stdout.match(/(?<=^\+!\[).{1,40}(?=\])/gm)).toEqual([
    expect.stringMatching(/\bchat\b/),
    expect.stringMatching(/Katze/),
  ]);
});

test("an SVG is captioned, and a caption below --min-confidence is listed at the end and left unwritten", async () => {
  const svg = '<svg xmlns="http://www.w3.org/2000/svg" width="90" height="90"><circle cx="45" cy="45" r="30"/></svg>';
  const folder = scratch({ "a.svg": svg, "a.md": "![](a.svg)\n![](//a.test/a.png)" });
  const { code, stdout, stderr } = await cutline(
    "alt",
    folder,
    "--write",
    "--list",
    "--min-confidence",
    "1",
    ...COMPACT,
  );
  expect({ code, stdout }).toEqual({ code: 0, stdout: "" });
  expect(stderr.trimEnd().split("\n").slice(-3)).toEqual([
    expect.stringContaining("a.md:2:1: note: the image is not a local file"),
    expect.stringMatching(
      /a\.md:1:1: review: the caption is below --min-confidence \(a\.svg\): ".+", confidence 0\.\d+$/,
    ),
    "0 filled in 0 of 1 page, 1 skipped (below --min-confidence), 1 skipped (not local files).",
  ]);
});

test("--check fails on missing and useless text, in each of its formats, and passes a good page", () => {
  const page = '![A cat asleep](a.jpg)\n\nSee ![](100%25.jpg) and ![image](b.jpg).\n\n<img src="c" alt="{{ d }}">';
  const cwd = scratch({ "a,b.md": page, "good.html": '<img src="a" alt="">', "c.rst": "" });
  const check = (...args: string[]) =>
    spawnSync(process.execPath, [resolve("dist/cli/main.js"), "alt", "--check", ...args], { cwd, encoding: "utf8" });
  expect(check(".")).toMatchObject({
    status: 1,
    stdout:
      "a,b.md:3:5: error: the image has no alt text (100%25.jpg)\n" +
      'a,b.md:3:25: error: the alt text is a placeholder or a file name ("image")\n',
    stderr: expect.stringMatching(
      /not read \(\.rst\): 1\n5 images in 2 pages: 1 without alt text, 1 with useless text, 1 not judged/,
    ),
  });
  expect(check("a,b.md", "--format", "github").stdout.split("\n")[0]).toBe(
    "::error file=a%2Cb.md,line=3,col=5,title=Alt text::the image has no alt text (100%2525.jpg)",
  );
  expect(JSON.parse(check("a,b.md", "gone.md", "--format", "json").stdout).findings).toMatchObject([
    { file: "a,b.md", line: 3, column: 5, level: "error", reason: "missing" },
    { reason: "useless", alt: "image" },
    { level: "note", reason: "computed" },
    { level: "error", reason: "unreadable" },
  ]);
  expect(check("good.html")).toMatchObject({ status: 0, stdout: "" });
});

test("a terminal is shown a page's escape codes, and does not run them", () => {
  expect(readableDiff("-\x1b[2J\té\r\n+a\rb\r")).toBe("-\\u001b[2J\té\n+a\\rb");
});

test.each([
  [["--words", "60"], "maxChars"],
  [["--root", "README.md"], "Expected --root to be a folder"],
  [["--check", "--write"], "cannot be used with"],
])("%j is wrong usage", async (flags, message) => {
  const ended = await cutline("alt", "README.md", ...flags);
  expect(ended).toEqual({ code: 2, stdout: "", stderr: expect.stringContaining(message) });
});
