import { readFileSync } from "node:fs";
import fc from "fast-check";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { Captioner, type LoadOptions } from "../../src/index.js";
import { candidatesFor } from "../../src/models/registry.js";
import { collect } from "../datasets/scratch.js";
import { controlsArbitrary, violations } from "../decode/oracle.js";
import { accepted } from "./accepted.js";

const [CAT, COFFEE] = ["samples/cat.jpg", "samples/coffee.jpg"];
/** Where the length does not matter. */
const SHORT = { words: 5 };

/** A value for each control that a model may refuse. */
const REFUSABLE = {
  skeleton: ["cup"],
  predictSkeleton: true,
  mention: "cup",
  prefix: "A",
  maxChars: 80,
  endDecay: 0.9,
};

/**
 * What every family of models must do, whatever it was trained on. It reads what a model can be asked from the
 * model's own abilities. `more` adds tests that share the loaded model, which it gets through its argument.
 */
export function describeContract(title: string, options: LoadOptions, more?: (loaded: () => Captioner) => void) {
  describe(title, () => {
    let captioner: Captioner;
    let info;
    const allowed = (controls) =>
      Object.fromEntries(Object.entries(controls).filter(([name]) => !info.refuses.includes(name)));
    beforeAll(async () => {
      [info] = await candidatesFor(options.model);
      captioner = await Captioner.load(options);
    });
    afterAll(() => captioner?.close());

    test("gives a caption that depends on the image, with its length, skeleton and confidence", async () => {
      const [caption, other] = [await captioner.caption(CAT), await captioner.caption(COFFEE)];
      expect(violations(caption.text, {})).toEqual([]);
      expect(caption.text).not.toBe(other.text);
      expect(caption).toMatchObject({ lang: "en", model: info.name, words: caption.text.split(" ").length });
      expect(caption.skeleton.length).toBeGreaterThan(0);
      expect(caption.confidence).toBeGreaterThan(0);
      expect(caption.confidence).toBeLessThanOrEqual(1);
      expect(caption).not.toHaveProperty("alternatives");
    });

    test("gives one caption for a path, bytes and a Blob, alone or among many, and encodes the image once", async () => {
      const bytes = Buffer.concat([readFileSync(COFFEE), Buffer.from("new to this model")]);
      const requests = [bytes, new Blob([bytes])].map((image) => ({ image, ...SHORT }));
      const submit = vi.spyOn(captioner, "submit");
      const results = await collect(captioner.captionMany(requests));
      expect(submit.mock.settledResults.map(({ value }) => value.reused)).toEqual([false, true]);
      submit.mockRestore();
      expect(results.map(({ caption }) => caption)).toEqual(Array(2).fill(await captioner.caption(COFFEE, SHORT)));
    });

    test("keeps names that span tokens, and a ban on the words that it would have used", async () => {
      const { skeleton } = await captioner.caption(COFFEE, { words: 10 });
      const controls = allowed({ words: 10, mention: ["São Paulo", "Acme X-200"], avoid: skeleton.slice(0, 2) });
      const { text, forced } = await captioner.caption(COFFEE, controls);
      expect([violations(text, controls), forced]).toEqual([[], true]);
    });

    test("keeps every control in random combinations", async () => {
      const holds = fc.asyncProperty(controlsArbitrary(15).map(allowed).filter(accepted), async (controls) => {
        const { text } = await captioner.caption(COFFEE, controls);
        expect(violations(text, controls)).toEqual([]);
      });
      // The search is the same for every model, and decode/guarantees.test.ts gives it hundreds of combinations.
      await fc.assert(holds, { seed: 1, numRuns: 6, endOnFailure: true });
    });

    test("samples by seed, under the same controls", async () => {
      const controls = { words: 6, count: 2, topP: 1 };
      const [first, again, other] = await Promise.all(
        [5, 5, 6].map((seed) => captioner.caption(COFFEE, { ...controls, seed })),
      );
      expect(first.alternatives.map(({ text }) => violations(text, controls))).toEqual([[], []]);
      expect(again).toEqual(first);
      expect(other.alternatives).not.toEqual(first.alternatives);
    });

    test("stops when aborted, and serves the next call", async () => {
      const stop = new AbortController();
      const long = captioner.caption(COFFEE, { words: 100, paragraph: true, count: 20, signal: stop.signal });
      setTimeout(() => stop.abort(new Error("enough")), 50);
      await expect(long).rejects.toThrow("enough");
      expect((await captioner.caption(COFFEE, { words: 6 })).words).toBe(6);
    });

    test("marks a caption for review by its confidence, and leaves it as it was", async () => {
      const plain = await captioner.caption(COFFEE, SHORT);
      for (const [minConfidence, review] of [
        [plain.confidence, false],
        [plain.confidence + 0.00001, true],
      ]) {
        expect(await captioner.caption(COFFEE, { ...SHORT, minConfidence })).toEqual({ ...plain, review });
      }
    });

    test("refuses what conflicts, and by name what it cannot keep, before it reads the image", async () => {
      const refusal = (controls) => captioner.caption("absent.jpg", controls).catch((error) => error);
      expect(await refusal({ words: 3, level: 2 })).toMatchObject({ code: "conflicting_controls" });
      for (const [name, value] of Object.entries(REFUSABLE)) {
        const expected = info.refuses.includes(name)
          ? { code: "unsupported_control", message: expect.stringMatching(`^${name} `) }
          : { code: "file_not_found" };
        expect(await refusal({ [name]: value })).toMatchObject(expected);
      }
    });

    more?.(() => captioner);

    test("finishes the calls already made when closed, and refuses later ones", async () => {
      const pending = captioner.caption(COFFEE, SHORT);
      await captioner.close();
      expect((await pending).words).toBe(5);
      await expect(captioner.caption(COFFEE)).rejects.toThrow("closed");
      await expect(captioner.captionMany([COFFEE]).next()).rejects.toThrow("closed");
    });
  });
}
