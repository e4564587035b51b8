import { describe, expect, it } from "vitest";
import { spiceLite } from "../../src/score/spice.js";

const score = (candidate: string, ...references: string[]): number => spiceLite([{ candidate, references }]).corpus();

describe("spiceLite", () => {
  it("is the F1 of tuples", () => {
    // Of cat, bed, cat/black and cat/on/bed, two are among cat, bed and cat/under/bed.
    expect(score("a black cat on a bed", "a cat under a bed")).toBeCloseTo((2 * 2) / (4 + 3));
  });

  it("matches synonyms and inflections in every place of a tuple", () => {
    expect(score("A big cat sleeps on the sofa.", "large cats sleeping on a couch")).toBe(1);
  });

  it("merges the references, counting what they share once", () => {
    expect(score("a red sofa", "a red couch", "a sofa", "a lamp")).toBeCloseTo((2 * 2) / (2 + 3));
  });

  it("gives nothing for saying a thing twice", () => {
    expect(score("a cat and a cat", "a cat on a bed")).toBe(score("a cat", "a cat on a bed"));
  });

  it("counts the noun of 'on top of' as an object", () => {
    expect(score("a cat on top of a bed", "a vase on top of a shelf")).toBeCloseTo((2 * 1) / (4 + 4));
  });

  it("scores empty text 0, and averages over images", () => {
    const { perImage, corpus } = spiceLite([
      { candidate: "", references: [""] },
      { candidate: "a dog", references: ["the dog"] },
    ]);
    expect([...perImage]).toEqual([0, 1]);
    expect(corpus()).toBe(0.5);
  });
});
