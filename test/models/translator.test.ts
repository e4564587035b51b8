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

const writers = new Map();
afterAll(() => Promise.all([...writers.values()].map(({ program }) => program.close())));

/** The English model's part is given, so that only the translation is tested. */
async function translate(lang, english, controls = {}) {
  if (!writers.has(lang)) writers.set(lang, await loadWriter("models/translator", lang, {}));
  return translatedCaption(
    { model: "translator", writer: writers.get(lang), reader },
    async (request) => ({ text: english(request), confidence: 1, forced: false, skeleton: [] }),
    parseControls({ style: "descriptive", ...controls, lang }),
  );
}

describe.each([
  ["de", /schwarze Katze .* Tisch\.$/i, 1],
  ["fr", /chat noir .* table\.$/i, 2],
  ["es", /gato negro .* mesa\.$/i, 3],
  ["it", /gatto nero .* tavolo\.$/i, 4],
  ["hi", /मेज़.* काली बिल्ली.*।$/, 5],
])("in %s", (lang, blackCat, seed) => {
  test("a subject in any script and a quotation are copied", async () => {
    const subject = "Čapek 東京 $1";
    const { text } = await translate(lang, () => `Screenshot of ${subject} with a red "Sign in" button.`, { subject });
    expect([text.split(subject).length, text.split('"Sign in"').length], text).toEqual([2, 2]);
  });

  test("a tight limit is met by asking for a shorter English caption", async () => {
    const caption = await translate(lang, ({ maxChars }) => (maxChars >= 40 ? LONG : SHORT), { maxChars: 40 });
    expect(caption).toMatchObject({ text: expect.stringMatching(blackCat), forced: false });
  });

  test("every control holds in random combinations, whatever the English says", async () => {
    const holds = fc.asyncProperty(controlsArbitrary(15, lang).filter(accepted), async (controls) => {
      const { text } = await translate(lang, () => SHORT, { ...controls, style: "brief" });
      expect(violations(text, controls), text).toEqual([]);
    });
    await fc.assert(holds, { seed, numRuns: 2, endOnFailure: true });
  });
});

test("a paragraph keeps its sentences", async () => {
  const { text } = await translate("hi", () => `${SHORT} A woman stands behind it. The wall is blue.`, {
    paragraph: true,
  });
  expect(text.match(/।/g), text).toHaveLength(3);
});

test("the English model is asked to mention and avoid the English words, and to copy any others", async () => {
  const english = vi.fn(() => "Dog on a Zorblat.");
  const { text } = await translate("de", english, { mention: ["Hund", "Zorblat"], avoid: ["Katze"] });
  expect(english.mock.calls).toMatchObject([[{ mention: ["dog", "Zorblat"], avoid: ["cat"] }]]);
  expect(text).toMatch(/Hund .* Zorblat\.$/);
});

test("lang picks the translator, which says its limits and encodes an image once for every language", async () => {
  const onStatus = vi.fn();
  const captioner = await Captioner.open({ onStatus }, { first: { lang: "de" } });
  const submit = vi.spyOn(captioner, "submit");
  try {
    const requests = ["de", "fr"].map((lang) => ({ image: "samples/cat.jpg", lang, subject: "Chelsea" }));
    for (const { image, ...controls } of requests) {
      const text = expect.stringContaining("Chelsea");
      expect(await captioner.caption(image, controls)).toMatchObject({
        model: "translator",
        lang: controls.lang,
        text,
      });
    }
    expect(submit.mock.settledResults.map(({ value }) => value.reused)).toEqual([false, true]);
    expect(onStatus).toHaveBeenCalledWith(expect.stringContaining("--endpoint"));
  } finally {
    await captioner.close();
  }
});
