import { cpSync, readFileSync, renameSync, rmSync, truncateSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import sharp from "sharp";
import { describe, expect, test } from "vitest";
import { FORMAT_NAMES } from "../../../src/apps/batch/formats/names.js";
import { jsonLines } from "../../cli/spawn.js";
import { scratch } from "../../datasets/scratch.js";
import { edit, OUTS, PNG, type Trial, textOf, trial, withImages } from "./stand-in.js";

const IMAGES = ["1.png", "-é 2.png", "3.png", "4.png"];
const RUNS = { seed: 9, numRuns: 10 };

/** `avoid` shows in the stand-in's caption and in no field, so only the record tells such rows apart. */
const manifests = fc.array(
  fc.record({
    file: fc.constantFrom(...IMAGES),
    avoid: fc.constantFrom("x", "y", "z"),
    note: fc.constantFrom("", '=a,"b"\nc'),
  }),
  { minLength: 1, maxLength: 8 },
);

const names = (path: string): unknown[] => jsonLines(textOf(path)).map(({ file }) => String(file).replace(/.*\//, ""));

describe.each(FORMAT_NAMES)("as %s", (format) => {
  const record = `.${OUTS[format]}.run`;

  test("an output and its record, each cut at any byte, are finished as if nothing had happened", async () => {
    const folder = withImages(...IMAGES);
    await fc.assert(
      fc.asyncProperty(manifests, fc.nat(2000), fc.nat(2000), async (rows, cut, recordCut) => {
        const options = { rows, format, failing: /4/ };
        const { path } = await trial(folder, {
          ...options,
          rows: [...rows, { ...rows[0], file: "1.png" }],
          overwrite: true,
        });
        const whole = readFileSync(path);
        truncateSync(path, cut % (whole.length + 1));
        truncateSync(join(folder, record), recordCut % (readFileSync(join(folder, record)).length + 1));
        await trial(folder, { ...options, rows: [...rows, { ...rows[0], file: "1.png" }] });
        expect(textOf(path)).toBe(whole.toString());
      }),
      RUNS,
    );
  });

  test("trials, stops and failures that pass end in the same file, and nothing is asked for again", async () => {
    const folder = withImages(...IMAGES);
    const episode = fc.record(
      {
        limit: fc.integer({ min: 1, max: 8 }),
        stopAfter: fc.integer({ min: 1, max: 4 }),
        failing: fc.constantFrom(/1/, /[23]/),
      },
      { requiredKeys: [] },
    );
    await fc.assert(
      fc.asyncProperty(manifests, fc.array(episode, { maxLength: 3 }), async (rows, episodes) => {
        const { path } = await trial(folder, { rows, format, overwrite: true });
        const whole = textOf(path);
        rmSync(path);
        let captioned = 0;
        for (const each of [...episodes, {}]) {
          captioned += (await trial(folder, { rows, format, ...each })).states.filter((s) => s === "captioned").length;
        }
        expect([textOf(path), captioned]).toEqual([whole, rows.length]);
      }),
      RUNS,
    );
  });

  test("a correction stays with its row when the manifest is reordered and grows", async () => {
    const folder = withImages(...IMAGES);
    const rows = ["x", "y", "z"].map((avoid) => ({ file: "1.png", avoid }));
    const { path } = await trial(folder, { rows, format });
    edit(path, (text) => text.replace(/Caf([^\n]*"z)/, "Mine$1").replace(/[^\n]*"x[^\n]*\n/, ""));
    const later = [{ file: "3.png" }, ...rows.toReversed()];
    const { controls } = await trial(folder, { rows: later, format });
    expect(controls).toEqual([{}, { avoid: ["x"] }]);
    const captions = [...textOf(path).matchAll(/(Caf|Mine)\S+ (\d)\.png \W+([xyz]?)/g)];
    expect(captions.map((parts) => parts.slice(1).join(""))).toEqual(["Caf3", "Mine1z", "Caf1y", "Caf1x"]);
    expect((await trial(folder, { rows: later, format })).missing).toBe(0);
  });

  test("a row that the user broke stops the run by its line, and nothing is changed", async () => {
    const folder = withImages(...IMAGES);
    const { path } = await trial(folder, { format });
    const whole = textOf(path);
    for (const broken of [whole.replace(/(\}\.)"/, "$1"), whole.replace("Caf", 'C",,,,"af')]) {
      writeFileSync(path, broken);
      await expect(trial(folder, { format })).rejects.toThrow(/line [12]: .*Mend it or delete it/);
      expect(textOf(path)).toBe(broken);
    }
  });
});

test("after any change to a manifest, its rows are in order, only new ones are made, and other images' lines stay", async () => {
  const folder = withImages(...IMAGES);
  await fc.assert(
    fc.asyncProperty(manifests, manifests, fc.integer({ min: 1, max: 4 }), async (before, after, stopAfter) => {
      const { path } = await trial(folder, { rows: after, overwrite: true });
      const wanted = jsonLines(textOf(path));
      await trial(folder, { rows: before, overwrite: true });
      const earlier = jsonLines(textOf(path));
      const { missing } = await trial(folder, { rows: after, stopAfter });
      await trial(folder, { rows: after });
      const lines = jsonLines(textOf(path));
      const spare = before.map((row) => JSON.stringify(row));
      const fresh = after.filter((row) => spare.splice(spare.indexOf(JSON.stringify(row)) >>> 0, 1).length === 0);
      expect(missing).toBe(fresh.length);
      for (const file of IMAGES) {
        const count = (rows: { file?: unknown }[]): number => rows.filter((row) => row.file === file).length;
        expect(count(lines)).toBe(Math.max(count(before), count(after)));
      }
      const gone = ({ file }: Record<string, unknown>): boolean => !after.some((row) => row.file === file);
      expect(lines.filter(gone)).toEqual(expect.arrayContaining(earlier.filter(gone)));
      const rest = [...wanted];
      for (const line of lines) if (JSON.stringify(line) === JSON.stringify(rest[0])) rest.shift();
      expect(rest).toEqual([]);
    }),
    { ...RUNS, numRuns: 30 },
  );
});

test("a last line is repaired wherever it was cut, and kept where only its newline is missing", async () => {
  const folder = withImages("1.png", "2.png");
  const { path } = await trial(folder);
  const whole = readFileSync(path);
  for (const end of [whole.lastIndexOf("🐕") + 2, whole.lastIndexOf("}.") + 1, whole.length - 2, whole.length - 1]) {
    truncateSync(path, end);
    const { asked, warnings } = await trial(folder);
    expect([asked, warnings]).toEqual(
      end === whole.length - 1 ? [[], []] : [["2.png"], [expect.stringMatching(/cut short.*2\.png/)]],
    );
    expect(readFileSync(path)).toEqual(whole);
  }
});

test("a torn line that an editor has ended is repaired, but only as the last line", async () => {
  const folder = withImages("1.png", "2.png");
  const { path } = await trial(folder);
  const whole = textOf(path);
  const torn = `${whole.slice(0, -30)}\r\n\n`;
  writeFileSync(path, torn);
  expect(await trial(folder)).toMatchObject({ asked: ["2.png"], warnings: [expect.stringMatching(/cut short/)] });
  expect(textOf(path)).toBe(whole);
  for (const broken of [torn + whole, whole.replace(/"m"\}\n$/, '"m}\n')]) {
    writeFileSync(path, broken);
    await expect(trial(folder)).rejects.toThrow(/line 2: .*Mend it/);
  }
});

test("another picture under an old name is captioned again, unless that would cost a correction or a caption", async () => {
  const folder = withImages("1.png", "2.png", "3.png");
  const rows = ["1.png", "1.png", "2.png", "3.png"].map((file) => ({ file }));
  const { path } = await trial(folder, { rows, say: (name) => `old ${name}` });
  edit(path, (text) => text.replace("old 2.png", "mine"));
  for (const name of ["1.png", "2.png"]) cpSync("samples/cat.jpg", join(folder, name));
  writeFileSync(join(folder, "3.png"), "ruined");
  const again = { rows, say: () => "new" };
  expect(await trial(folder, { ...again, limit: 1 })).toMatchObject({ asked: ["1.png"], warnings: [] });
  const warnings = [expect.stringMatching(/2\.png has changed, and its corrected caption is kept/)];
  expect(await trial(folder, again)).toMatchObject({ asked: ["1.png"], missing: 1, warnings });
  expect(await trial(folder, again)).toMatchObject({ asked: [], warnings: [] });
  expect(jsonLines(textOf(path)).map(({ text }) => text)).toEqual(["new", "new", "mine", "old 3.png"]);
});

test.each(["png", "tiff"])(
  "a %s picture that replaces one of the same size and date is captioned again",
  async (format) => {
    const [red, blue] = await Promise.all(
      ["red", "blue"].map((background) =>
        sharp({ create: { width: 8, height: 8, channels: 3, background } })
          .toFormat(format, { compressionLevel: 0, compression: "none" })
          .toBuffer(),
      ),
    );
    expect(blue.length).toBe(red.length);
    const folder = scratch();
    const put = (name, bytes) => {
      writeFileSync(join(folder, name), bytes);
      utimesSync(join(folder, name), 1, 1);
    };
    for (const name of ["1.img", "2.img"]) put(name, red);
    await trial(folder);
    put("1.img", blue);
    put("2.img", red);
    expect((await trial(folder)).asked).toEqual(["1.img"]);
    expect((await trial(folder)).asked).toEqual([]);
  },
);

test.each([3, 4])("a record whose entries lack their last %d numbers still answers for its rows", async (count) => {
  const folder = withImages("1.png", "2.png");
  await trial(folder);
  edit(join(folder, ".out.jsonl.run"), (text) => text.replace(new RegExp(`(,\\d+){${count}}\\]`, "g"), "]"));
  cpSync("samples/cat.jpg", join(folder, "2.png"));
  // Only an entry that has its size can tell.
  expect(await trial(folder)).toMatchObject({ asked: count === 3 ? ["2.png"] : [], warnings: [] });
});

test("a run goes on, with one note, when a release retrains its model or adds another", async () => {
  const folder = withImages("1.png", "2.png");
  await trial(folder, { limit: 1, settings: { multilingual: "a" } });
  expect((await trial(folder, { limit: 1, settings: { multilingual: "a,b" } })).warnings).toEqual([]);
  const later = { shipped: true, settings: { weights: "2" } };
  expect(await trial(folder, later)).toMatchObject({
    asked: ["2.png"],
    warnings: [expect.stringMatching(/earlier release/)],
  });
  expect((await trial(folder, later)).warnings).toEqual([]);
});

test("a run that a user's own labert began does not go on with the shipped one", async () => {
  const folder = withImages("1.png", "2.png");
  await trial(folder, { limit: 1, settings: { model: "labert" } });
  const later = { shipped: true, settings: { model: "labert", weights: "2" } };
  await expect(trial(folder, later)).rejects.toThrow("the weights of the model labert have changed");
});

test("corrected lines keep every byte while others are added around them", async () => {
  const folder = withImages("2.png", "3.png", "4.png");
  const { path } = await trial(folder, { failing: /4/ });
  const [two, three, four] = jsonLines(textOf(path));
  const mine = [
    `{ "checked": true, "text": "Mine.", "file": ${JSON.stringify(two.file)} }\r\n`,
    `${JSON.stringify({ ...three, text: "" })}  \r\n`,
    `${JSON.stringify({ ...four, text: "Typed in." })}\r\n`,
  ];
  writeFileSync(path, `\ufeff${mine.join("\r\n")}`);
  writeFileSync(join(folder, "1.png"), PNG);
  expect(await trial(folder)).toMatchObject({ asked: ["1.png"], warnings: [] });
  expect(textOf(path).replace(/\{.*Café 1.*\r\n/, "NEW")).toBe(`\ufeffNEW${mine.join("")}`);
});

test("a changed row replaces its line, unless the user corrected that line or another manifest made it", async () => {
  const folder = withImages("1.png");
  const texts = async (options: Trial): Promise<unknown[]> =>
    jsonLines(textOf((await trial(folder, { ...options, say: (_, { avoid }) => `${avoid}` })).path)).map(
      ({ text }) => text,
    );
  expect(await texts({ rows: [{ file: "1.png", avoid: "a" }] })).toEqual(["a"]);
  expect(await texts({ rows: [{ file: "1.png", avoid: "b" }] })).toEqual(["b"]);
  edit(join(folder, "out.jsonl"), (text) => text.replace('"b"', '"mine"'));
  expect(await texts({ rows: [{ file: "1.png", avoid: "b", sku: 7 }] })).toEqual(["mine"]);
  expect(await texts({ rows: [{ file: "1.png", avoid: "c" }] })).toEqual(["mine", "c"]);
  expect(await texts({ rows: [{ file: "1.png", avoid: "d" }], manifest: "other.jsonl" })).toEqual(["mine", "c", "d"]);
});

test("lines of other inputs stay where they are, and a failure goes with its image", async () => {
  const folder = withImages("a/1.png", "a/2.png", "a/3.png", "b/4.png", "b/5.png");
  const [a, b] = [{ paths: [join(folder, "a")] }, { paths: [join(folder, "b")] }];
  const { path } = await trial(folder, { ...a, failing: /3/ });
  await trial(folder, b);
  await trial(folder, { ...a, limit: 1 });
  expect(names(path)).toEqual(["1.png", "2.png", "3.png", "4.png", "5.png"]);
  for (const name of ["1.png", "3.png"]) rmSync(join(folder, "a", name));
  expect((await trial(folder, a)).warnings).toEqual([expect.stringMatching(/not in this run, kept: 3/)]);
  expect(names(path)).toEqual(["1.png", "2.png", "4.png", "5.png"]);
});

test("images are known under another spelling, and after a move with the output or of the output", async () => {
  const folder = withImages("p/1.png", "p/2.png");
  await trial(folder, { paths: [join(folder, "p")] });
  expect((await trial(folder, { paths: [`${folder}/./p/../p/`] })).asked).toEqual([]);
  const copy = scratch();
  cpSync(folder, copy, { recursive: true });
  expect(await trial(copy, { paths: [join(copy, "p")] })).toMatchObject({ asked: [], warnings: [] });
  const elsewhere = scratch();
  for (const name of ["out.jsonl", ".out.jsonl.run"]) renameSync(join(folder, name), join(elsewhere, name));
  expect(await trial(elsewhere, { paths: [join(folder, "p")] })).toMatchObject({ asked: [], warnings: [] });
});

test.each<[Trial, RegExp]>([
  [{ controls: { words: 6, neutral: true } }, /--words was 5 and is now 6; --neutral was not set and is now true/],
  [{ settings: { model: "n", weights: "2" } }, /the model was m and is now n/],
  [{ settings: { weights: "2" } }, /the weights of the model m have changed/],
  [{ settings: { precision: "float32" } }, /--precision was int8 and is now float32/],
  [{ settings: { template: "a {text}" } }, /--template was not set and is now "a \{text\}"/],
])("a change (%j) is named, and only --overwrite gets past it", async (change, message) => {
  const folder = withImages("1.png");
  const { path } = await trial(folder, { controls: { words: 5 } });
  const before = textOf(path);
  expect(
    (await trial(folder, { controls: { words: "5", neutral: false }, settings: { model: "moved" } })).asked,
  ).toEqual([]);
  await trial(folder, { controls: { words: 5 } });
  await expect(trial(folder, { controls: { words: 5 }, ...change })).rejects.toThrow(message);
  expect(textOf(path)).toBe(before);
  expect((await trial(folder, { ...change, overwrite: true })).asked).toEqual(["1.png"]);
});

test("an output with no record is continued with a warning, by what its lines say they were asked", async () => {
  const folder = withImages("1.png");
  const rows = [5, 6, 7].map((words) => ({ file: "1.png", words }));
  const { path } = await trial(folder, { rows: [rows[0], rows[2]] });
  rmSync(join(folder, ".out.jsonl.run"));
  await expect(trial(folder, { rows, settings: { model: "n" } })).rejects.toThrow(/the model was m and is now n/);
  expect(await trial(folder, { rows })).toMatchObject({
    controls: [{ words: 6 }],
    warnings: [expect.stringMatching(/no record.*: 2$/)],
  });
  expect(jsonLines(textOf(path)).map((line) => line.input_words)).toEqual([5, 6, 7]);
  expect((await trial(folder, { rows })).warnings).toEqual([]);
});

test("an output with no record is refused for its lengths, and an idle run does not tie it to other settings", async () => {
  const folder = withImages("1.png");
  await trial(folder);
  rmSync(join(folder, ".out.jsonl.run"));
  for (const controls of [{ words: 6 }, { level: 2 }]) {
    await expect(trial(folder, { controls })).rejects.toThrow(/1 of 1 do not have the length/);
  }
  for (const controls of [{ words: "2-4" }, { words: 6, enforce: false }, {}]) {
    expect(await trial(folder, { controls })).toMatchObject({
      asked: [],
      warnings: [expect.stringMatching(/no record/)],
    });
  }
});

test("a record from a later release is refused by its version", async () => {
  const folder = withImages("1.png");
  await trial(folder);
  edit(join(folder, ".out.jsonl.run"), (text) => text.replace('"version":1', '"version":2'));
  await expect(trial(folder)).rejects.toThrow(/format version 2, which needs a newer cutline/);
});
