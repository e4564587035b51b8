import { describe, expect, test } from "vitest";
import { Random } from "../../src/core/random.js";
import { indefiniteArticle } from "../../src/graphs/english/forms.js";
import { pluralOf } from "../../src/graphs/english/nouns.js";
import { explore } from "../../src/graphs/explore.js";
import type { Mention, MentionGraph } from "../../src/graphs/graph.js";
import { mergeGraphs } from "../../src/graphs/merge.js";
import { outlineOf } from "../../src/graphs/outline.js";
import { describedGraph, parsedGraph } from "../../src/graphs/parsed.js";
import { wordParagraph } from "../../src/graphs/wording/paragraph.js";
import { wordSentence } from "../../src/graphs/wording/sentence.js";

/** Objects are "name:attribute,attribute:count", and edges join their indices. */
function graphOf(objects: string[], ...edges: [number, string, number][]): MentionGraph {
  const vertices = objects.map((object): Mention => {
    const [name, attributes, count] = object.split(":");
    return { name, attributes: attributes ? attributes.split(",") : [], count: Number(count) || undefined };
  });
  return { vertices, edges: edges.map(([subject, predicate, object]) => ({ subject, predicate, object })) };
}

/** The whole graph in words, under many seeds. */
function wordings(graph: MentionGraph, word = wordSentence): string[] {
  const things = outlineOf(graph);
  return Array.from({ length: 60 }, (_, seed) => {
    const random = new Random(seed);
    return word(explore(things, { saliency: 1, children: 4, attributes: 4 }, random), random);
  });
}

test.each([
  ["an", "apple"],
  ["an", "hourglass"],
  ["an", "SUV"],
  ["an", "unmade bed"],
  ["a", "uniform"],
  ["a", "used car"],
  ["a", "one-way sign"],
  ["a", "TV"],
])("it is %s %s", (article, name) => expect(indefiniteArticle(name)).toBe(article));

test("plurals are those of a dictionary", () => {
  const names = "man,person,child,knife,sheep,bus,photo,tomato,wine glass,slice of pizza,trees".split(",");
  expect(names.map(pluralOf).join()).toBe(
    "men,people,children,knives,sheep,buses,photos,tomatoes,wine glasses,slices of pizza,trees",
  );
});

describe("a sentence", () => {
  test.each<[string, MentionGraph]>([
    [
      "A man in a red shirt riding a brown horse on a beach, with two dogs in the water and a cloudy sky.",
      graphOf(
        ["man", "shirt:red", "horse:brown", "beach", "dog::2", "water", "sky:cloudy"],
        [0, "wears", 1],
        [0, "ride", 2],
        [0, "ON", 3],
        [4, "in", 5],
      ),
    ],
    ["A large old red wooden barn.", graphOf(["barn:wood,red,old,large"])],
    ["An orange kite flying in the sky.", graphOf(["kite:orange", "sky"], [0, "flies in", 1])],
    ["A car parked on a street.", graphOf(["car", "street"], [0, "park on", 1])],
    ["Broccoli on a plate.", graphOf(["broccoli::5", "plate"], [0, "is on", 1])],
    ["A woman wearing jeans.", graphOf(["jeans", "woman"], [0, "on", 1])],
    ["A giraffe with a long neck.", graphOf(["neck:long", "giraffe", "head"], [0, "of", 1], [1, "has", 2])],
    ["A cow on the side of a road.", graphOf(["cow", "side", "road"], [0, "on", 1], [1, "of", 2])],
    ["A dog in a park.", graphOf(["dog", "park"])],
  ])("can be: %s", (expected, graph) => expect(wordings(graph)).toContain(expected));

  test("leaves out names that are no noun phrase, and a person's colour", () => {
    expect(new Set(wordings(graphOf(["man:black", "monitor is off", "red", "pvement"])))).toEqual(new Set(["A man."]));
  });

  test("says 'the' of a thing that it has named", () => {
    const graph = graphOf(["cat", "table", "cup"], [0, "sit on", 1], [2, "on", 1]);
    expect(new Set(wordings(graph))).toEqual(new Set(["A cat sitting on a table, with a cup on the table."]));
  });
});

test("a paragraph's verbs and pronouns agree with their subjects", () => {
  const graph = graphOf(["woman", "hat", "dog::2", "collar:red"], [0, "feed", 2], [0, "has", 1], [2, "has", 3]);
  const texts = wordings(graph, wordParagraph);
  for (const text of texts) {
    expect(text).toMatch(
      /^A woman is feeding two dogs\. (She|The woman) is wearing a hat\. The dogs have a (red )?collar\.$/,
    );
  }
  expect(new Set(texts).size).toBeGreaterThan(2);
});

describe("parsed captions", () => {
  const merged = (...captions: string[]) => mergeGraphs(captions.map(parsedGraph));
  const names = (graph: MentionGraph) => graph.vertices.map(({ name }) => name).sort();

  test("unite the names that writers give one thing", () => {
    const graph = merged("A man riding a bike.", "A person on a red bicycle.", "A man with a bike on a road.");
    expect(names(graph)).toEqual(["bike", "man", "road"]);
    expect(graph.vertices.find(({ name }) => name === "bike")).toMatchObject({ attributes: ["red"], mentions: 3 });
  });

  test("keep two people's shirts apart, and do not count the people twice", () => {
    const graph = merged("A man wearing a red shirt.", "A woman wearing a blue shirt.", "Two people.");
    expect(names(graph)).toEqual(["man", "shirt", "shirt", "woman"]);
    for (const text of wordings(graph)) expect(text).not.toMatch(/\bman wearing a blue|woman wearing a red/);
  });

  test("know a hot dog from a dog, and an act from a thing", () => {
    expect(names(merged("A dog taking a nap.", "A hot dog."))).toEqual(["dog", "hot dog"]);
  });
});

test.each([
  ['A sign reads "Sunday Telegraph" on a wall.', ["sign", "wall"]],
  ['A knife has the word "Vintage" on it, in a messy state.', ["knife"]],
])("what is written on a thing is not another thing: %s", (paragraph, names) => {
  expect(outlineOf(describedGraph(paragraph, [])).map(({ name }) => name)).toEqual(names);
});

test("an adjective that the name or another adjective already says is left out", () => {
  const vertices = [
    { name: "snow slope", attributes: ["snowy", "snow-covered", "steep"] },
    { name: "trees", attributes: ["evergreen", "green"] },
    { name: "water", attributes: ["blue-green"] },
    { name: "cloth", attributes: ["red", "checkered"] },
  ];
  expect(outlineOf({ vertices, edges: [] }).map(({ adjectives }) => adjectives)).toEqual([
    [{ text: "steep", class: "quality" }],
    [{ text: "evergreen", class: "quality" }],
    [{ text: "blue-green", class: "colour" }],
    [
      { text: "red", class: "colour" },
      { text: "checkered", class: "pattern" },
    ],
  ]);
});

test("a tag joins a description's graph only if it names something more", () => {
  const tags = ["cat", "pet", "kitten", "feline", "sofa", "orange", "brick", "close-up", "lamp", "lamps"];
  const { vertices } = describedGraph("A cat lies on a couch at the left of the frame.", tags);
  expect(outlineOf({ vertices, edges: [] }).map(({ name }) => name)).toEqual(["cat", "couch", "lamp"]);
});
