import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseControls } from "../../src/controls/controls.js";
import { Random } from "../../src/core/random.js";
import { adjust, passesOf, refine } from "../../src/decode/refine.js";
import { END, FIRST_WORD, learnWords, MASK, UNKNOWN, Words } from "../../src/decode/refine-words.js";
import { refined, refinedSamples } from "../../src/decode/refiner.js";
import { accepted } from "../models/accepted.js";
import { SENTENCES } from "./models.js";
import { controlsArbitrary, violations } from "./oracle.js";

const words = new Words(learnWords([...SENTENCES, "Men and women ran, and he rode; she sat!"], 500));

/** A model whose row for a slot is `rowOf(slot, tokens)`. It notes what it was shown. */
function model(rowOf) {
  const shown = [];
  const fill = async (level, questions) =>
    questions.flatMap(({ tokens, asked }) => {
      shown.push({ level, tokens: [...tokens] });
      return asked.map((slot) => rowOf(slot, tokens));
    });
  return { fill, words, usualLevel: 2, shown };
}

function row(...pairs) {
  const result = new Float32Array(words.size).fill(-20);
  for (const [token, probability] of pairs) result[token] = Math.log(probability);
  return result;
}

function reciting(text) {
  const { tokens } = words.layOut(text);
  return model((slot) => row([tokens[slot] ?? END, 0.9]));
}

function babbling(seed) {
  return model((slot, tokens) => {
    const random = new Random(seed, slot, tokens[slot - 1] ?? 0);
    const odds = new Float32Array(words.size).map(() => random.next() ** 8);
    const total = odds.reduce((sum, each) => sum + each);
    return odds.map((each) => Math.log(each / total));
  });
}

const maskedSlots = ({ tokens }) => [...tokens.keys()].filter((slot) => tokens[slot] === MASK);

describe("slots", () => {
  test("hold a word each, with the mark before it, and give back the text with its capitals and last full stop", () => {
    const text = `a "TV" sits, by St. Paul's (old) church. It is on`;
    const own = new Words(learnWords([text], 500));
    const { level, tokens } = own.layOut(text);
    expect([level, tokens.length, tokens.indexOf(END)]).toEqual([2, 21, 11]);
    expect(own.text(tokens)).toBe("A TV sits, by St Paul's old church. It is on.");
  });

  test("the commonest words are kept, and any other takes one slot", () => {
    const vocabulary = learnWords(["Dogs chase cats.", "Cats see cats and dogs."], FIRST_WORD + 2);
    expect(vocabulary).toEqual(["cats", "dogs"]);
    const { tokens } = new Words(vocabulary).layOut("Dogs outmanoeuvre cats.");
    expect(tokens.slice(0, 4)).toEqual([FIRST_WORD + 1, UNKNOWN, FIRST_WORD, END]);
  });

  test("a text keeps its words and an end, however many marks it has, up to the last level", () => {
    const holds = fc.property(fc.integer({ min: 1, max: 200 }), fc.constantFrom("", ",", "."), (count, mark) => {
      const { level, tokens } = words.layOut(Array(count).fill(`dog${mark}`).join(" "));
      expect(level).toBe(Math.min(13, Math.floor(count / 10) + 1));
      expect(tokens.filter((token) => token >= FIRST_WORD)).toHaveLength(Math.min(count, 129));
      expect(tokens.at(-1)).toBe(END);
    });
    fc.assert(holds, { seed: 1 });
  });
});

describe("refinement", () => {
  test("has the paper's pass counts", () => {
    const counts = (length, paragraph) => Array.from({ length }, (_, at) => passesOf(at + 1, paragraph));
    expect(counts(7, false)).toEqual([10, 15, 20, 25, 30, 35, 40]);
    expect(counts(13, true)).toEqual([10, 10, 15, 15, 25, 25, 40, 40, 50, 60, 60, 65, 65]);
  });

  test.each([
    [4, [11, 8, 5, 2]],
    [13, [11, 10, 9, 8, 7, 6, 5, 5, 4, 3, 2, 1, 1]],
  ])("in %i passes over 11 slots, masks the least confident %j", async (passes, counts) => {
    const { fill, shown } = model((slot) => row([FIRST_WORD, 0.9 - slot / 20]));
    await refine(fill, { level: 1, passes });
    expect(shown.map(maskedSlots)).toEqual(counts.map((count) => [...Array(11).keys()].slice(-count)));
  });

  test("a kept slot keeps its token, and the mean of its confidence and the new highest probability", async () => {
    // After the second pass, slots 0 to 3 have (0.9 + 0.1) / 2, (0.8 + 0.3) / 2, (0.7 + 0.8) / 2 and (0.6 + 0.3) / 2.
    const first = [0.9, 0.8, 0.7, 0.6, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1];
    const later = [0.1, 0.3, 0.8, 0.3, 0.52, 0.52, 0.48, 0.9, 0.9, 0.9, 0.9];
    const { fill, shown } = model((slot) =>
      shown.length === 1 ? row([FIRST_WORD, first[slot]]) : row([FIRST_WORD + 1, later[slot]]),
    );
    const written = await refine(fill, { level: 1, passes: 3 });
    expect(shown.slice(1).map(maskedSlots)).toEqual([
      [4, 5, 6, 7, 8, 9, 10],
      [0, 3, 6],
    ]);
    expect(written.slice(0, 4).map(({ token }) => token - FIRST_WORD)).toEqual([1, 0, 0, 1]);
  });

  test("decay multiplies the end's probability by γ^(H − i + 1), from the level's lower bound on", () => {
    const factor = (i) => Math.exp(adjust(row([END, 1]), i - 1, { level: 2, passes: 1, endDecay: 0.5 })[END]);
    expect([9, 10, 17, 19, 20, 23].map(factor)).toEqual(
      [1, 1 / 1024, 1 / 8, 1 / 2, 1, 1].map((it) => expect.closeTo(it, 6)),
    );
  });

  test("decay is off by default, and lengthens a caption when given", async () => {
    const torn = model((slot) => (slot < 10 ? row([FIRST_WORD, 0.9]) : row([END, 0.8], [FIRST_WORD, 0.15])));
    const length = async (controls) =>
      (await refined(torn, parseControls({ level: 2, enforce: false, ...controls }))).text.split(" ").length;
    // 0.8 / 4 is the first to beat 0.15, in slot 18.
    expect([await length({}), await length({ endDecay: 0.5 })]).toEqual([10, 17]);
  });

  test.each([
    [{ level: 3 }, "A dog runs."],
    [{ level: 1, neutral: true, avoid: "horse" }, "A man rides a horse in a field with a dog."],
  ])("with nothing enforced, %j leaves the model its own words and length", async (controls, text) => {
    const result = await refined(reciting(text), parseControls({ ...controls, enforce: false }));
    expect(result).toMatchObject({ text, forced: false });
  });

  test.each([
    [{}, 2, 15],
    [{ paragraph: true }, 2, 10],
    [{ words: 7 }, 1, 10],
    [{ words: "5-35" }, 2, 15],
    [{ words: "28-45" }, 3, 20],
  ])("%j is written at level %i in %i passes", async (controls, level, passes) => {
    const reviser = babbling(0);
    await refined(reviser, parseControls({ ...controls, enforce: false }));
    expect(reviser.shown.map((it) => it.level)).toEqual(Array(passes).fill(level));
  });

  test("stops when aborted", async () => {
    const stop = new AbortController();
    const call = refined(babbling(0), parseControls({}), { signal: stop.signal });
    stop.abort(new Error("enough"));
    await expect(call).rejects.toThrow("enough");
  });
});

describe("writing from left to right", () => {
  const drafting = (rowOf) => ({ ...model(rowOf), leftToRight: true });
  const [cat, dog, bus] = words.layOut("cat dog bus").tokens;
  const free = parseControls({ level: 1, enforce: false });

  test("takes a less likely word that leads to a likelier text", async () => {
    const after = { [cat]: row([cat, 0.3], [dog, 0.3], [bus, 0.3]), [dog]: row([bus, 0.9]) };
    const writer = drafting((slot, tokens) => [row([cat, 0.6], [dog, 0.4]), after[tokens[0]]][slot] ?? row([END, 1]));
    expect(await refined(writer, free)).toMatchObject({ text: "Dog bus.", forced: false });
  });

  test("shuns a content word that it has used, and not an article", async () => {
    const [a] = words.layOut("a").tokens;
    const rows = [row([a, 1]), row([cat, 1]), row([a, 0.55], [bus, 0.45]), row([cat, 0.55], [dog, 0.45])];
    const writer = drafting((slot) => rows[slot]?.slice() ?? row([END, 1]));
    expect((await refined(writer, free)).text).toBe("A cat a dog.");
  });

  test("ends in the level's last slot, where the model never would", async () => {
    const endless = drafting(() => row([cat, 0.5], [dog, 0.3], [bus, 0.2], [END, 1e-30]));
    expect((await refined(endless, free)).text.split(" ")).toHaveLength(10);
  });

  test("writes around a banned word, and says so", async () => {
    const writer = drafting((slot) => [row([bus, 1]), row([cat, 0.7], [dog, 0.3])][slot] ?? row([END, 1]));
    const result = await refined(writer, parseControls({ level: 1, avoid: "cat" }));
    expect(result).toMatchObject({ text: "Bus dog.", forced: true });
  });
});

describe("enforcement", () => {
  test("leaves alone a caption that breaks no rule", async () => {
    const result = await refined(reciting(SENTENCES[0]), parseControls({ words: 8, avoid: "dog" }));
    expect(result).toEqual({ text: SENTENCES[0], confidence: expect.closeTo(0.9), forced: false });
  });

  test("puts the model's second choice in place of a banned word, and says so", async () => {
    const [first, second] = ["Two men sat.", "Two people sat."].map((text) => words.layOut(text).tokens);
    const reviser = model((slot) => row([second[slot], 0.2], [first[slot], 0.7]));
    for (const controls of [{ neutral: true }, { avoid: "man" }]) {
      const result = await refined(reviser, parseControls({ level: 1, ...controls }));
      expect(result).toMatchObject({ text: "Two people sat.", forced: true });
    }
  });

  const kept = controlsArbitrary(30)
    .map(({ mention: _mention, prefix: _prefix, maxChars: _maxChars, ...controls }) => controls)
    .filter(accepted);
  const few = new Words(["man", "the"]);

  test.each([
    ["babbles", babbling],
    ["babbles from left to right", (seed) => ({ ...babbling(seed), leftToRight: true })],
    ["recites one text", (seed) => reciting(SENTENCES[seed % SENTENCES.length])],
    ["wants to end at once", () => model(() => row([END, 1]))],
    ["knows two words", () => ({ ...model(() => new Float32Array(few.size).fill(-2.4)), words: few })],
  ])("keeps every guarantee, in samples too, with a model that %s", async (_, make) => {
    const holds = fc.asyncProperty(kept, fc.nat(1000), async (controls, seed) => {
      const request = parseControls({ ...controls, seed });
      for (const { text } of [await refined(make(seed), request), ...(await refinedSamples(make(seed), request))]) {
        expect(violations(text, controls), text).toEqual([]);
      }
    });
    await fc.assert(holds, { seed: 1, numRuns: 40, endOnFailure: true });
  });

  test.each([{ words: 129 }, { level: 13, paragraph: true }])("reaches the last level: %j", async (controls) => {
    expect(violations((await refined(babbling(1), parseControls(controls))).text, controls)).toEqual([]);
  });
});

test("samples follow their seed, and stay in the nucleus", async () => {
  const [cat, dog, bus] = words.layOut("cat dog bus").tokens;
  const reviser = model((slot) => (slot < 6 ? row([cat, 0.5], [dog, 0.3], [bus, 0.2]) : row([END, 1])));
  const draw = async (seed) =>
    (await refinedSamples(reviser, parseControls({ level: 1, count: 3, topP: 0.7, seed, enforce: false }))).map(
      ({ text }) => text,
    );
  const first = await draw(1);
  expect(new Set(first).size).toBe(3);
  expect(new Set(first.join(" ").toLowerCase().match(/\w+/g))).toEqual(new Set(["cat", "dog"]));
  expect(await draw(1)).toEqual(first);
  expect(await draw(2)).not.toEqual(first);
});
