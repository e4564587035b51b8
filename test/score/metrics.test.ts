import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { bleu } from "../../src/score/bleu.js";
import { cider } from "../../src/score/cider.js";
import { meteor, meteorSignature } from "../../src/score/meteor.js";
import type { Item, Measured, Tokens } from "../../src/score/metric.js";
import { rougeL } from "../../src/score/rouge.js";
import { ptbTokens } from "../../src/text/ptb.js";

const fixture = (name: string): string => readFileSync(new URL(`../fixtures/metrics/${name}`, import.meta.url), "utf8");
const kit: Record<string, { corpus: number; perImage: number[] }> = JSON.parse(fixture("expected.json")).scores;

function itemOf(captions: string[], lang?: string): Item {
  const [candidate, ...references] = captions.map((caption) => ptbTokens(caption, lang));
  return { candidate, references };
}

const METRICS: Record<string, (items: Item[]) => Measured> = {
  bleu1: (items) => bleu(items)[0],
  bleu2: (items) => bleu(items)[1],
  bleu3: (items) => bleu(items)[2],
  bleu4: (items) => bleu(items)[3],
  rougeL,
  cider,
  meteor,
};

const caption = fc.array(fc.constantFrom("a", "dog", "dogs", "sofa", "couch", "on", "red"), { maxLength: 12 });
const item = fc.record({ candidate: caption, references: fc.array(caption, { minLength: 1, maxLength: 3 }) });
const corpus = fc.array(item, { minLength: 1, maxLength: 6 });
const SEEDED = { seed: 1, numRuns: 50 };

describe.each(Object.entries(METRICS))("%s", (name, measure) => {
  const items = (JSON.parse(fixture("captions.json")) as string[][]).map((row) => itemOf(row));

  test("equals the COCO kit, for the corpus and for each image", () => {
    const measured = measure(items);
    expect([...measured.perImage]).toEqual(kit[name].perImage.map((score) => expect.closeTo(score, 9)));
    expect(measured.corpus()).toBeCloseTo(kit[name].corpus, 9);
  });

  test("stays in its range, and does not depend on the order of the images", () => {
    fc.assert(
      fc.property(corpus, (some) => {
        const { perImage } = measure(some);
        const backwards = measure(some.toReversed()).perImage.toReversed();
        for (const [image, score] of perImage.entries()) {
          expect(score).toBeGreaterThanOrEqual(0);
          expect(score).toBeLessThanOrEqual((name === "cider" ? 10 : 1) + 1e-9);
          expect(backwards[image]).toBeCloseTo(score, 9);
        }
      }),
      SEEDED,
    );
  });

  test("scores a selection with repeats as a corpus of those images, but keeps CIDEr's weights", () => {
    const picks = [0, 0, 3, 14, 7];
    const expected =
      name === "cider"
        ? picks.reduce((sum, image) => sum + kit.cider.perImage[image], 0) / picks.length
        : measure(picks.map((image) => items[image])).corpus();
    expect(measure(items).corpus(picks)).toBeCloseTo(expected, 9);
  });

  test("gives 0 for no images", () => {
    expect(measure([]).corpus()).toBe(0);
    expect(measure(items).corpus([])).toBe(0);
  });
});

test("ROUGE-L follows the textbook's longest common subsequence", () => {
  const longest = (a: Tokens, b: Tokens): number => {
    let row = Array<number>(b.length + 1).fill(0);
    for (const word of a) {
      const next = [0];
      for (const [at, other] of b.entries()) next.push(word === other ? row[at] + 1 : Math.max(next[at], row[at + 1]));
      row = next;
    }
    return row[b.length];
  };
  fc.assert(
    fc.property(caption, caption, (candidate, reference) => {
      fc.pre(candidate.length > 0);
      const expected = (2.44 * longest(candidate, reference)) / (candidate.length + 1.44 * reference.length);
      expect(rougeL([{ candidate, references: [reference] }]).corpus()).toBeCloseTo(expected, 9);
    }),
    { ...SEEDED, numRuns: 300 },
  );
});

test("METEOR gives 1 to a copy of the reference, even one word said 300 times", () => {
  const candidate = Array<string>(300).fill("dog");
  expect(meteor([{ candidate, references: [candidate] }]).corpus()).toBeCloseTo(1, 9);
});

test.each([
  ["fr", "chevaux", "cheval", 0.2],
  ["de", "Hunde", "Hund", 0.8],
  ["es", "perros", "perro", 0.8],
  ["it", "gatti", "gatto", 0.5],
  ["hi", "कुत्ता", "कुत्ता", 1],
  ["fr", "car", "automobile", 0],
])("METEOR in %s gives %s against %s the weight %d", (lang, candidate, reference, weight) => {
  expect(meteor([itemOf([candidate, reference], lang)], lang).corpus()).toBeCloseTo(weight, 9);
});

test("METEOR's signature names its matchers, and says that it has no paraphrases", () => {
  expect(meteorSignature("en")).toBe("1.5-en-exact+stem+synonym-noparaphrase");
  expect(meteorSignature("de")).toBe("1.5-de-exact+stem-noparaphrase");
  expect(meteorSignature("hi")).toBe("1.5-hi-exact-noparaphrase");
});
