import fc from "fast-check";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { parseControls } from "../../src/controls/controls.js";
import { Captioner } from "../../src/index.js";
import { loadReader, sentencesIn } from "../../src/models/translator/english.js";
import { loadWriter, translatedCaption } from "../../src/models/translator/model.js";
import { controlsArbitrary, violations } from "../decode/oracle.js";
import { accepted } from "./accepted.js";

const LONG = "Black cat with green eyes lying on a wooden table beside a red cup.";
const SHORT = "Black cat on a table.";

let reader;
beforeAll(async () => {
  reader = await loadReader({});
});
afterAll(() => reader?.close());

test("T5's encoder gives what Python transformers gives", async () => {
  const [words] = sentencesIn("A black cat sleeps.", [], () => true);
  const { data } = await reader.features(words);
  const expected = [0.1143, 0.0935, 0.0896, 0.2345];
  expect([...data.subarray(1024, 1028)]).toEqual(expected.map((value) => expect.closeTo(value, 3)));
});

test("names, quotations and abbreviations are single words, and end no sentence", () => {
  const text = 'Dr. No\'s map of St. Louis titled "Hi. Bye." The U.S. flag is dark-red.';
  expect(sentencesIn(text, ["Dr. No"], () => false).map((words) => words.map(({ text }) => text).join("|"))).toEqual([
    'Dr. No|\'s|map|of|St.|Louis|titled|"Hi. Bye"|.',
    "The|U.S.|flag|is|dark|-|red|.",
  ]);
});

describe.each([
  ["de", /schwarze Katze .* Tisch\.$/i, "Hund"],
  ["fr", /chat noir .* table\.$/i, "chien"],
  ["es", /gato negro .* mesa\.$/i, "perro"],
  ["it", /gatto nero .* tavolo\.$/i, "cane"],
  ["hi", /मेज़.* काली बिल्ली.*।$/, "कुत्ता"],
])("in %s", (lang, blackCat, dog) => {
  let writer;
  beforeAll(async () => {
    writer = await loadWriter("models/translator", lang, {});
  });
  afterAll(() => writer?.program.close());

  /** The English model's part is given, so that only the translation is tested. */
  const translate = (english, controls = {}) =>
    translatedCaption(
      { model: "translator", writer, reader },
      async (request) => ({ text: english(request), confidence: 1, forced: false, skeleton: [] }),
      parseControls({ style: "descriptive", ...controls, lang }),
    );

  test("a subject in any script and a quotation are copied", async () => {
    const subject = "Čapek 東京 $1";
    const { text } = await translate(() => `Screenshot of ${subject} with a red "Sign in" button.`, { subject });
    expect([text.split(subject).length, text.split('"Sign in"').length], text).toEqual([2, 2]);
  });

  test("a tight limit is met by asking for a shorter English caption", async () => {
    const caption = await translate(({ maxChars }) => (maxChars >= 40 ? LONG : SHORT), { maxChars: 40 });
    expect(caption).toMatchObject({ text: expect.stringMatching(blackCat), forced: false });
  });

  test("a paragraph keeps its sentences", async () => {
    const { text } = await translate(() => `${LONG} A woman stands behind it. The wall is blue.`, { paragraph: true });
    expect(text.match(/[.।]/g), text).toHaveLength(3);
  });

  test("the English model is asked to mention and avoid the English words", async () => {
    const english = vi.fn(() => SHORT);
    await translate(english, { mention: [dog, "Zorblat"] });
    await translate(english, { avoid: [dog] });
    expect(english.mock.calls).toMatchObject([[{ mention: ["dog", "Zorblat"] }], [{ avoid: ["dog"] }]]);
  });

  test("every control holds in random combinations, whatever the English says", async () => {
    const holds = fc.asyncProperty(controlsArbitrary(15, lang).filter(accepted), async (controls) => {
      const { text } = await translate(() => SHORT, { ...controls, style: "brief" });
      expect(violations(text, controls), text).toEqual([]);
    });
    await fc.assert(holds, { seed: 1, numRuns: Number(process.env.RUNS ?? 6), endOnFailure: true });
  });
});

test("lang picks the translator, which says its limits and encodes an image once for every language", async () => {
  const onStatus = vi.fn();
  const captioner = await Captioner.open({ onStatus }, { first: { lang: "de" } });
  const submit = vi.spyOn(captioner, "submit");
  try {
    const requests = ["de", "fr"].map((lang) => ({ image: "samples/cat.jpg", lang, subject: "Chelsea" }));
    for (const { image, ...controls } of requests) {
      const text = expect.stringContaining("Chelsea");
      expect(await captioner.caption(image, controls)).toMatchObject({ model: "translator", lang: controls.lang, text });
    }
    expect(submit.mock.settledResults.map(({ value }) => value.reused)).toEqual([false, true]);
    expect(onStatus).toHaveBeenCalledWith(expect.stringContaining("--endpoint"));
  } finally {
    await captioner.close();
  }
});
