import fc from "fast-check";
import { expect, test } from "vitest";
import { Random } from "../../src/core/random.js";
import { DEFAULT_EXPLORATION, explore } from "../../src/graphs/explore.js";
import type { Graph } from "../../src/graphs/graph.js";
import { outlineOf } from "../../src/graphs/outline.js";
import { textsOf } from "../../src/graphs/texts.js";
import { countWords, levelOf } from "../../src/text/words.js";

const OBJECTS =
  `bench lamp fence truck kite umbrella clock vase boat tower apple oven pillow barrel ladder basket bridge
  statue bucket candle mirror tent wagon flag bottle cabinet towel bicycle chair rug`.split(/\s+/);
const NAMES = [...OBJECTS.slice(0, 8), "man", "people", "sky", "grass", "shirt", "head", "side", "background", ""];
const ATTRIBUTES = ["red", "old", "large", "wooden", "standing", "open", "2", "other"];
const PREDICATES = ["on", "of", "has", "wears", "sit on", "holding", "with", "in", "to the left of", "???", ""];

const graphs: fc.Arbitrary<Graph> = fc
  .array(
    fc.record({
      name: fc.constantFrom(...NAMES),
      attributes: fc.subarray(ATTRIBUTES),
      count: fc.option(fc.integer({ min: 2, max: 30 }), { nil: undefined, freq: 2 }),
    }),
    { minLength: 1, maxLength: 25, size: "max" },
  )
  .chain((vertices) => {
    const end = fc.nat(vertices.length - 1);
    const edge = fc.record({ subject: end, predicate: fc.constantFrom(...PREDICATES), object: end });
    return fc.array(edge, { maxLength: 40, size: "max" }).map((edges) => ({ vertices, edges }));
  });

test("any graph gives distinct, well-formed texts within the paper's levels", () => {
  const property = fc.property(graphs, fc.boolean(), (graph, paragraph) => {
    const texts = textsOf(graph, { ...DEFAULT_EXPLORATION, count: 4, paragraph }, new Random(1));
    expect(new Set(texts).size).toBe(texts.length);
    for (const text of texts) {
      expect(text).toMatch(paragraph ? /^([A-Z][a-z ,]+[a-z]\. ?)+$/ : /^[A-Z][a-z ,]+[a-z]\.$/);
      expect(text).not.toMatch(
        / {2}| ,|undefined|\ba [aeio]|\ban [^aeiou]|\b(an?|the) (an?|the)\b|\ban? (grass|people)/i,
      );
      expect(countWords(text)).toBeLessThan(paragraph ? 130 : 70);
    }
  });
  fc.assert(property, { seed: 7, numRuns: 400 });
});

const COLOURS = "red green blue white black brown yellow pink purple gray silver".split(" ");
const PLACES = "near behind under above beside by inside against below on".split(" ");
const ring: Graph = {
  vertices: OBJECTS.map((name, at) => ({ name, attributes: [ATTRIBUTES[1 + (at % 3)], COLOURS[at % 11]] })),
  edges: OBJECTS.map((_, at) => ({ subject: at, predicate: PLACES[at % 10], object: (at + 7) % 30 })),
};

test.each([
  [false, 7],
  [true, 13],
])("a rich graph's texts cover every level and lean long (paragraph: %s)", (paragraph, last) => {
  const texts = textsOf(ring, { ...DEFAULT_EXPLORATION, count: 150, paragraph }, new Random(0));
  const levels = texts.map((text) => levelOf(countWords(text)));
  expect(new Set(levels).size).toBe(last);
  expect(levels.filter((level) => level > last / 2).length).toBeGreaterThan(levels.length / 2);
});

test("a small graph gives few texts instead of padded ones", () => {
  const vertices = ["cat", "bed"].map((name) => ({ name, attributes: [] }));
  const graph = { vertices, edges: [{ subject: 0, predicate: "on", object: 1 }] };
  expect(textsOf(graph, { ...DEFAULT_EXPLORATION, count: 10, paragraph: false }, new Random(0))).toEqual([
    "A cat on a bed.",
  ]);
});

test("a large central object is usually visited before a small one in a corner", () => {
  const things = outlineOf({
    vertices: [
      { name: "cup", attributes: [], box: [0, 0, 0.1, 0.1] },
      { name: "bus", attributes: [], box: [0.1, 0.1, 0.9, 0.9] },
    ],
    edges: [],
  });
  const firsts = Array.from({ length: 200 }, (_, seed) => explore(things, DEFAULT_EXPLORATION, new Random(seed))[0]);
  const buses = firsts.filter(({ thing }) => thing.name === "bus").length;
  expect(buses).toBeGreaterThan(170);
  expect(buses).toBeLessThan(200);
});

test("exploring ends at the saliency threshold, and keeps to the limit on attributes", () => {
  const things = outlineOf({ vertices: ring.vertices.slice(0, 10), edges: [] });
  const steps = explore(things, { saliency: 0.45, children: 1, attributes: 1 }, new Random(0));
  expect(steps).toHaveLength(5);
  expect(Math.max(...steps.map(({ adjectives = [] }) => adjectives.length))).toBe(1);
});

test("one descent follows at most k children", () => {
  const things = outlineOf({
    vertices: ["table", "cup", "vase", "book"].map((name) => ({ name, attributes: [] })),
    edges: [1, 2, 3].map((object) => ({ subject: 0, predicate: "with", object })),
  });
  const visited = (children: number) => explore(things, { saliency: 0.01, children, attributes: 0 }, new Random(0));
  expect([1, 2, 3].map((children) => visited(children).length)).toEqual([2, 3, 4]);
});
