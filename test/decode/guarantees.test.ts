import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { faultsOf } from "../../src/controls/check.js";
import { type Controls, parseControls, type Request } from "../../src/controls/controls.js";
import { CutlineError } from "../../src/core/errors.js";
import { sample, search } from "../../src/decode/search.js";
import { countTokens } from "../../src/text/clip.js";
import {
  FakeScorer,
  FOREIGN_SENTENCES,
  type Model,
  ngramModel,
  randomModel,
  stubbornModel,
  tokenizer,
  tokenizerFor,
} from "./models.js";
import { brokenGuarantees, controlsArbitrary, violations } from "./oracle.js";

const RUNS = { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: Number(process.env.FUZZ_RUNS ?? 40) };
const OBSESSIONS = ["", " man", " a", " The image shows a man with", "\n\n - **", " A.", "aaa", "🐕", ' "', " A dog,"];

const MODELS: Record<string, fc.Arbitrary<() => Model>> = {
  "an n-gram": fc.constant(ngramModel),
  "a random": fc.nat().map((seed) => named(`random ${seed}`, () => randomModel(seed))),
  "a stubborn": fc.constantFrom(...OBSESSIONS).map((text) => named(JSON.stringify(text), () => stubbornModel(text))),
};

/** So that a counterexample says which model it had. */
function named(name: string, make: () => Model): () => Model {
  return Object.assign(make, { [fc.toStringMethod]: () => name });
}

function accepted(controls: Controls): Request | undefined {
  try {
    return parseControls(controls);
  } catch (error) {
    if (error instanceof CutlineError && error.code === "conflicting_controls") return undefined;
    throw error;
  }
}

/** The controls with the lowest `maxChars` that is accepted. */
function tightest(loose: Controls): Controls {
  fc.pre(accepted({ ...loose, maxChars: 200 }) !== undefined);
  let [refused, maxChars] = [0, 200];
  while (maxChars - refused > 1) {
    const middle = (refused + maxChars) >> 1;
    if (accepted({ ...loose, maxChars: middle })) maxChars = middle;
    else refused = middle;
  }
  return { ...loose, maxChars };
}

describe.each(Object.entries(MODELS))("with %s model", { timeout: 300_000 }, (_, models) => {
  it("search meets every accepted combination of controls", async () => {
    const beams = fc.integer({ min: 1, max: 4 });
    const property = fc.asyncProperty(controlsArbitrary(), models, beams, async (controls, model, width) => {
      const request = accepted(controls);
      fc.pre(request !== undefined);
      const settled: string[] = [];
      const { text, confidence } = await search(new FakeScorer(model()), tokenizer, request, {
        beams: width,
        onDraft: (draft) => settled.push(draft.settled),
      });
      // What a stream has sent is never taken back.
      expect(settled.filter((start, i) => !(settled[i + 1] ?? text).startsWith(start))).toEqual([]);
      expect(violations(text, controls), text).toEqual([]);
      expect(faultsOf(text, request), text).toEqual([]);
      expect(confidence).toBeGreaterThanOrEqual(0);
      expect(confidence).toBeLessThanOrEqual(1);
    });
    await fc.assert(property, RUNS);
  });

  it("a subject, a style and a token limit hold together with the other controls", async () => {
    const more = fc.record({
      subject: fc.constantFrom(undefined, "ohwx", "Rex", "dog", "No. 5", "red car"),
      style: fc.constantFrom("descriptive", "brief", "tags"),
      maxTokens: fc.option(fc.integer({ min: 3, max: 30 }), { nil: undefined, freq: 2 }),
    });
    const property = fc.asyncProperty(controlsArbitrary(15), more, models, async (others, asked, model) => {
      const controls = { ...others, ...asked };
      const request = accepted(controls);
      fc.pre(request !== undefined);
      const { text } = await search(new FakeScorer(model()), tokenizer, request, { beams: 2 });
      expect(brokenGuarantees(text, controls), text).toEqual([]);
      expect(countTokens(text), text).toBeLessThanOrEqual(asked.maxTokens ?? Infinity);
      expect(faultsOf(text, request), text).toEqual([]);
    });
    await fc.assert(property, { ...RUNS, numRuns: RUNS.numRuns / 2 });
  });

  it("every sample meets them too", async () => {
    const property = fc.asyncProperty(controlsArbitrary(20), models, fc.nat(), async (controls, model, seed) => {
      const request = accepted({ ...controls, count: 2, seed });
      fc.pre(request !== undefined);
      const samples = await sample(new FakeScorer(model()), tokenizer, request);
      expect(samples).toHaveLength(2);
      for (const { text } of samples) expect(violations(text, controls), text).toEqual([]);
    });
    await fc.assert(property, { ...RUNS, numRuns: RUNS.numRuns / 2 });
  });

  it("search meets the tightest character limit that is accepted", async () => {
    const property = fc.asyncProperty(controlsArbitrary(15), models, async (loose, model) => {
      const controls = tightest(loose);
      const { text } = await search(new FakeScorer(model()), tokenizer, parseControls(controls));
      expect(violations(text, controls), text).toEqual([]);
    });
    await fc.assert(property, { ...RUNS, numRuns: RUNS.numRuns / 2 });
  });
});

describe.each(["fr", "it", "de", "es", "hi"] as const)("in %s", { timeout: 300_000 }, (lang) => {
  const sentences = FOREIGN_SENTENCES[lang];
  const vocabulary = tokenizerFor(sentences);
  const obsessions = ["", " l'", "।", ...sentences.map((sentence) => ` ${sentence}`)];
  const models = fc.oneof(
    fc.constant(named("n-gram", () => ngramModel(sentences, vocabulary))),
    fc.nat().map((seed) => named(`random ${seed}`, () => randomModel(seed, vocabulary))),
    fc.constantFrom(...obsessions).map((text) => named(JSON.stringify(text), () => stubbornModel(text, vocabulary))),
  );

  it("search and samples meet every accepted combination of controls, down to the tightest limit", async () => {
    const arbitraries = [controlsArbitrary(15, lang), models, fc.boolean()] as const;
    const property = fc.asyncProperty(...arbitraries, async (loose, model, tight) => {
      const controls = tight ? tightest(loose) : loose;
      const request = accepted(controls);
      fc.pre(request !== undefined);
      const best = await search(new FakeScorer(model(), vocabulary), vocabulary, request, { beams: 2 });
      const samples = await sample(new FakeScorer(model(), vocabulary), vocabulary, request);
      for (const { text } of [best, ...samples]) expect(violations(text, controls), text).toEqual([]);
    });
    await fc.assert(property, { ...RUNS, numRuns: RUNS.numRuns / 2 });
  });
});
