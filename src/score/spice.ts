import { type Tuple, tuplesOf } from "../text/scene/graph.js";
import { parseScene } from "../text/scene/parse.js";
import { synsetsOf } from "../text/wordnet.js";
import { type Measured, meanOf } from "./metric.js";

/** Tuples, of which two are the same if their words are equal or share a WordNet sense, place by place. */
class TupleSet {
  readonly tuples: Tuple[] = [];
  readonly #keys = new Set<string>();
  readonly #vocabulary = new Set<string>();
  readonly #wordsBySense = new Map<number, string[]>();

  has(tuple: Tuple): boolean {
    let keys = [""];
    for (const word of tuple) {
      const synonyms = new Set([word]);
      for (const sense of synsetsOf(word)) for (const other of this.#wordsBySense.get(sense) ?? []) synonyms.add(other);
      keys = keys.flatMap((key) => [...synonyms].map((synonym) => `${key}\t${synonym}`));
    }
    return keys.some((key) => this.#keys.has(key));
  }

  add(tuple: Tuple): void {
    if (this.has(tuple)) return;
    this.tuples.push(tuple);
    this.#keys.add(`\t${tuple.join("\t")}`);
    for (const word of tuple) {
      if (this.#vocabulary.has(word)) continue;
      this.#vocabulary.add(word);
      for (const sense of synsetsOf(word))
        this.#wordsBySense.set(sense, [...(this.#wordsBySense.get(sense) ?? []), word]);
    }
  }
}

function mergedTuples(texts: readonly string[]): TupleSet {
  const merged = new TupleSet();
  for (const graph of texts.map(parseScene)) {
    for (const tuple of tuplesOf(graph)) merged.add(tuple);
    // The Java SPICE's scores show that it counts the noun in "on top of" and "in front of" as an object.
    for (const { preposition = "" } of graph.relations) {
      const place = /^[io]n (\w+) of$/.exec(preposition)?.[1];
      if (place) merged.add([place]);
    }
  }
  return merged;
}

/** SPICE (Anderson et al. 2016) on cutline's own parser: the F1 of a caption's tuples against all its references'. */
export function spiceLite(items: readonly { candidate: string; references: readonly string[] }[]): Measured {
  return meanOf(
    Float64Array.from(items, ({ candidate, references }) => {
      const said = mergedTuples([candidate]).tuples;
      const wanted = mergedTuples(references);
      // Synonymy is not transitive, so two of the candidate's tuples may match the same one.
      const right = Math.min(said.filter((tuple) => wanted.has(tuple)).length, wanted.tuples.length);
      return right === 0 ? 0 : (2 * right) / (said.length + wanted.tuples.length);
    }),
  );
}
