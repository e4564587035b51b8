import { expect, test } from "vitest";
import { Random } from "../../src/core/random.js";
import { DEFAULT_EXPLORATION } from "../../src/graphs/explore.js";
import type { Edge, Graph } from "../../src/graphs/graph.js";
import { outlineOf } from "../../src/graphs/outline.js";
import { textsOf } from "../../src/graphs/texts.js";

const vertex = (name: string, ...attributes: string[]) => ({ name, attributes });
const edge = (subject: number, predicate: string, object: number): Edge => ({ subject, predicate, object });
const texts = (graph: Graph) => textsOf(graph, { ...DEFAULT_EXPLORATION, count: 3, paragraph: false }, new Random(0));

test.each([
  ["100 kB long", `${"a".repeat(100_000)}-b`],
  ["100 kB of stops", `${".".repeat(100_000)}b`],
  ["in another script", "сине-зелёный"],
  ["empty", ""],
  ["a property of every object", "__proto__"],
])("a name, attribute or predicate that is %s is left out", (_, odd) => {
  const vertices = [vertex("man"), vertex("horse", odd), vertex(odd)];
  expect(texts({ vertices, edges: [edge(0, "riding", 1), edge(0, "near", 2), edge(1, odd, 0)] })).toEqual([
    "A man riding a horse.",
  ]);
});

test("a cycle and a self-loop are walked once", () => {
  const edges = [edge(0, "riding", 1), edge(1, "near", 0), edge(0, "on", 0)];
  expect(texts({ vertices: [vertex("man"), vertex("horse")], edges })).toContain("A man riding a horse.");
});

test("of a chain of 2,000 objects, only the 200 most salient are explored", () => {
  const letters = (at: number) => String(at).replace(/\d/g, (digit) => "bcdfghjklm"[Number(digit)]);
  const vertices = Array.from({ length: 2000 }, (_, at) => vertex(at === 1500 ? "man" : `x${letters(at)} box`));
  const graph = { vertices, edges: vertices.slice(1).map((_, at) => edge(at, "on", at + 1)) };
  const names = outlineOf(graph).map(({ name }) => name);
  expect([names.length, names.includes("man")]).toEqual([200, true]);
  expect(texts(graph)).toHaveLength(3);
});

test("a relation that is given 10,000 times is restated in good time", { timeout: 10_000 }, () => {
  const edges = [edge(0, "on", 1), edge(1, "of", 2)].flatMap((one) => Array<Edge>(10_000).fill(one));
  const [man] = outlineOf({ vertices: [vertex("man"), vertex("side"), vertex("road")], edges });
  expect(man.links[0]).toMatchObject({ preposition: "on the side of", object: { name: "road" } });
});
