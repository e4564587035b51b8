import fc from "fast-check";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { Captioner } from "../../src/index.js";
import { cutline, jsonLines } from "../cli/spawn.js";
import { saved } from "../datasets/scratch.js";
import { controlsArbitrary, violations } from "../decode/oracle.js";
import { accepted } from "./accepted.js";

const CAT = "samples/cat.jpg";

let captioner;
beforeAll(async () => {
  captioner = await Captioner.load("multilingual");
});
afterAll(() => captioner.close());

describe.each([
  ["fr", "chat", "chien", "personne"],
  ["it", "gatto", "cane", "persona"],
  ["de", "Katze", "Hund", "Person"],
  ["es", "gato", "perro", "persona"],
  ["hi", "बिल्ली", "कुत्ता", "व्यक्ति"],
])("in %s", (lang, cat, dog, person) => {
  test("it names the subject, from an English skeleton", async () => {
    const caption = await captioner.caption(CAT, { lang });
    expect(caption).toMatchObject({
      lang,
      text: expect.stringContaining(cat),
      skeleton: expect.arrayContaining(["cat"]),
    });
  });

  test("an edited skeleton changes the caption, and neutral changes the skeleton", async () => {
    const skeleton = ["man", "hold", "cat"];
    const caption = await captioner.caption("samples/astronaut.jpg", { lang, skeleton, neutral: true });
    expect(caption).toMatchObject({ skeleton: ["person", "hold", "cat"], text: expect.stringContaining(person) });
  });

  test("mention and avoid are in that language", async () => {
    const { text } = await captioner.caption(CAT, { lang, mention: [dog], avoid: [cat] });
    expect(violations(text, { lang, mention: [dog], avoid: [cat] })).toEqual([]);
  });

  test("it keeps every control in random combinations", async () => {
    const holds = fc.asyncProperty(controlsArbitrary(25, lang).filter(accepted), async (controls) => {
      expect(violations((await captioner.caption(CAT, controls)).text, controls)).toEqual([]);
    });
    await fc.assert(holds, { seed: 1, numRuns: 10, endOnFailure: true });
  });
});

test("it says its terms, and a model without the language is wrong usage", async () => {
  const picked = await cutline("caption", CAT, "--lang", "de", "--model", "multilingual", "--json");
  expect(jsonLines(picked.stdout)).toMatchObject([{ lang: "de", model: "multilingual" }]);
  expect(picked.stderr).toContain("non-commercial");
  const refused = await cutline("caption", CAT, "--lang", "de", "--model", "compact");
  expect(refused).toMatchObject({ code: 2, stdout: "", stderr: expect.stringMatching(/"de".*compact.*Name no model/) });
});

test("each row of a manifest gets the model for its language", async () => {
  const rows = ["en", "es"].map((lang) => JSON.stringify({ file: `${process.cwd()}/${CAT}`, lang }));
  const { stdout } = await cutline(
    "caption",
    "--manifest",
    saved("m.jsonl", rows.join("\n")),
    "--json",
    "--cache-features",
  );
  expect(jsonLines(stdout)).toMatchObject([{ model: "default" }, { model: "translator", lang: "es" }]);
});
