import { spawnSync } from "node:child_process";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { describe, expect, test } from "vitest";
import { parseControls } from "../../src/controls/controls.js";
import { Random } from "../../src/core/random.js";
import { refuseUnsupported, USUAL_ABILITIES } from "../../src/models/abilities.js";
import { readCompact, shapesOf } from "../../src/models/compact/folder.js";
import { Script } from "../../src/models/compact/script.js";
import { findModel } from "../../src/models/registry.js";
import { route } from "../../src/models/route.js";
import { subwordTokenizer } from "../../src/text/vocabulary.js";
import { grownWeights } from "../../src/train/compact/weights.js";
import { scratch } from "../datasets/scratch.js";

describe("a request with no model named", () => {
  const candidates = [
    { name: "first", styles: ["descriptive"] },
    { name: "second", styles: ["descriptive", "tags"], reads: ["subject"] },
    { name: "third", languages: ["en", "fr"], reads: ["subject", "context"] },
  ].map((own) => ({ ...USUAL_ABILITIES, ...own }));

  test.each([
    [{}, "first"],
    [{ style: "tags" }, "second"],
    [{ lang: "fr" }, "third"],
    [{ subject: "Rex" }, "second"],
    [{ subject: "Rex", context: "Our dog" }, "third"],
    [{ style: "descriptive", context: "Our dog" }, "first"],
    [{ lang: "de" }, "first"],
  ])("and %j goes to the %s model", (controls, name) => {
    expect(route(candidates, controls).name).toBe(name);
  });

  test("that none can serve is refused for its style, where a model has its language", () => {
    const controls = { lang: "fr", style: "tags" };
    expect(() => refuseUnsupported(route(candidates, controls), controls)).toThrow(/^style "tags" .* model third/);
  });
});

test("a user's folder wins over a newer model's name, and never over the first names or the server's list", () => {
  const [cwd, names] = [scratch(), ["small", "large", "labert", "base-500m", "default", "base"]];
  for (const name of names) cpSync("models/compact", join(cwd, name), { recursive: true });
  const program = `
    const { findModel, namedModels } = await import(${JSON.stringify(resolve("dist/models/registry.js"))});
    const names = ${JSON.stringify(names)};
    for (const found of [await Promise.all(names.map(findModel)), await namedModels(names)])
      console.log(found.map(({ family }) => family === "encoder-decoder" ? "folder" : "own").join());`;
  const { stdout } = spawnSync(process.execPath, ["--input-type=module", "-e", program], { cwd, encoding: "utf8" });
  expect(stdout).toBe("folder,folder,folder,folder,own,own\nown,own,own,own,own,own\n");
});

describe("a compact model", () => {
  test("whose folder lists no signals or tags has those of the first release", async () => {
    const { design, vocabulary } = (await readCompact("models/multilingual")).writer;
    const script = new Script(design, subwordTokenizer(vocabulary));
    const request = parseControls({ lang: "de" });
    const { signals } = script.slot(undefined, 0, { request }, "");
    expect([script.opener(request), signals.length, [...signals.slice(44)]]).toEqual([7, 50, [0, 0, 0, 1, 0, 0]]);
  });

  test("is told only the signals and tags that its folder lists, in that order", async () => {
    const { design, vocabulary } = (await readCompact("models/compact")).writer;
    const own = { ...design, signals: ["paragraph", "bias"], languageTags: ["hi", "en"] };
    const script = new Script(own, subwordTokenizer(vocabulary));
    const request = parseControls({ words: 5 });
    const { signals } = script.slot(undefined, 0, { request }, "");
    expect([script.opener(request), [...signals]]).toEqual([5, [0, 0, 1, 0, 0, 1]]);
  });

  test("that is trained on in a language that it has no tag for keeps its weights, and gains a flag", async () => {
    const { writer } = await readCompact("models/compact");
    const blueprint = { ...writer, design: { ...writer.design, languageTags: [...writer.design.languageTags, "pt"] } };
    const { shape, data } = grownWeights(writer, blueprint, new Random(1))["decoder.signals"];
    expect(shape).toEqual(shapesOf(blueprint)["decoder.signals"]);
    expect([...data]).toEqual([...writer.parameters["decoder.signals"].data, ...Array(shape[1]).fill(0)]);
  });

  test.each([
    [{ signals: ["bias", "mood"] }, /config\.json.*writer\.signals\.1/],
    [{ languageTags: ["fr"] }, /config\.json.*writer\.languageTags/],
  ])("with %j is refused, with the file and the field", async (fields, message) => {
    const config = JSON.parse(readFileSync("models/compact/config.json", "utf8"));
    const folder = scratch();
    writeFileSync(join(folder, "config.json"), JSON.stringify({ ...config, writer: { ...config.writer, ...fields } }));
    await expect(findModel(folder)).rejects.toMatchObject({
      code: "invalid_model",
      message: expect.stringMatching(message),
    });
  });
});
