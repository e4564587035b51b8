import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { tuplesOf } from "../../src/text/scene/graph.js";
import { parseScene } from "../../src/text/scene/parse.js";

/** The attributes and relations, as "cat/black" and "cat/on/bed". */
function facts(text: string): string[] {
  return tuplesOf(parseScene(text))
    .filter((tuple) => tuple.length > 1)
    .map((tuple) => tuple.join("/"))
    .sort();
}

describe("parseScene", () => {
  it("gives objects with their parts kept apart, and relations by index", () => {
    expect(parseScene("Two young tennis players are sitting on a bunch of towels and smiling at us.")).toEqual({
      objects: [
        { name: "player", compound: ["tennis"], attributes: ["young"], actions: ["smile"], plural: true, count: 2 },
        { name: "towel", compound: [], attributes: [], actions: [], plural: true, quantity: "bunch" },
      ],
      relations: [{ subject: 0, verb: "sit", preposition: "on", object: 1 }],
    });
  });

  it.each([
    ["a black and white cat on top of a bed", "cat/black, cat/white, cat/on top of/bed"],
    ["a bear sleeps near a sink", "bear/sleep near/sink"],
    ["the train tracks are rusty", "track/train, track/rusty"],
    ["a man in a hat rides a horse", "man/in/hat, man/ride/horse"],
    ["a boy and a girl holding kites", "boy/hold/kite, girl/hold/kite"],
    ["a plate with rice, beans and carrots", "plate/with/rice, plate/with/bean, plate/with/carrot"],
    ["the sky is blue and the fence is metal", "sky/blue, fence/metal"],
    ["a woman riding a horse and a man walking a dog", "woman/ride/horse, man/walk/dog"],
    ["the girl's umbrella", "girl/have/umbrella"],
    ["a man brushing his teeth", "man/brush/tooth, man/have/tooth"],
    ["a cart pulled by a horse", "horse/pull/cart"],
    ["a table with a laptop on it", "table/with/laptop, laptop/on/table"],
    ["On the shelf there is a clock.", "clock/on/shelf"],
    ["a herd of sheep is grazing in a field", "herd/of/sheep, sheep/graze in/field"],
    ["a man throws a ball to a dog", "man/throw/ball, man/throw to/dog"],
    ["a dog that is sleeping", "dog/sleep"],
    ["a snow covered hill", "hill/snow, hill/covered"],
    ["one of the trees has leaves", "tree/have/leaf"],
    ["the man isn't wearing a helmet but is holding a bat", "man/hold/bat"],
    ["3 quokkas nibbling a zorble", "quokka/3, quokka/nibble/zorble"],
    ["A woman is on a beach. She is holding a kite. The kite is red.", "woman/on/beach, woman/hold/kite, kite/red"],
  ])("reads %j", (text, expected) => {
    expect(facts(text)).toEqual(expected.split(", ").sort());
  });

  it("takes 'the dog' for the dog of an earlier sentence, and 'another dog' for a new one", () => {
    const { objects } = parseScene("A dog is here. The dog is brown. Another dog is white.");
    expect(objects.map(({ name, attributes }) => [name, attributes])).toEqual([
      ["dog", ["brown"]],
      ["dog", ["white"]],
    ]);
  });

  it("ignores letter case, spacing and a missing full stop", () => {
    expect(parseScene("  A MAN’S DOG\n Runs On The GRASS !")).toEqual(parseScene("a man's dog runs on the grass"));
  });

  it.each(["", " ... ", "of the and", "🙂"])("finds nothing in %j", (text) => {
    expect(parseScene(text)).toEqual({ objects: [], relations: [] });
  });

  it("keeps the graph of two endless lists in proportion to the text", () => {
    const list = "a cat and ".repeat(2000);
    const { objects, relations } = parseScene(`${list} a dog near ${list} a dog`);
    expect(objects).toHaveLength(4002);
    expect(relations.length).toBeLessThan(12 * objects.length);
  });

  it("gives a well-formed graph for any text", () => {
    const words =
      "a the his two man dogs red is not has riding parked on of by to and , . 's it that there constructor";
    const piece = fc.oneof(
      { weight: 9, arbitrary: fc.constantFrom(...words.split(" ")) },
      fc.string({ unit: "binary" }),
    );
    const wellFormed = fc.property(fc.array(piece, { maxLength: 30, size: "max" }), (pieces) => {
      const { objects, relations } = parseScene(pieces.join(" "));
      for (const { name } of objects) expect(name).toMatch(/[\p{L}\p{N}]/u);
      for (const { subject, verb, preposition, object } of relations) {
        expect(objects[subject]).toBeDefined();
        expect(objects[object]).toBeDefined();
        expect(subject).not.toBe(object);
        expect(verb ?? preposition).toBeTruthy();
      }
    });
    fc.assert(wellFormed, { seed: 4, numRuns: 500 });
  });
});
