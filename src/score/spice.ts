import { type Tuple, tuplesOf } from "../text/scene/graph.js";
import { parseScene } from "../text/scene/parse.js";
import { synsetsOf } from "../text/wordnet.js";
import { type Measured, meanOf } from "./metric.js";

function synonymous(a: string, b: string): boolean {
  if (a === b) return true;
  const senses = [...synsetsOf(b)];
  return [...synsetsOf(a)].some((sense) => senses.includes(sense));
}

function matches(a: Tuple, b: Tuple): boolean {
  return a.length === b.length && a.every((word, at) => synonymous(word, b[at]));
}

/** The tuples of all the texts, with those that say the same thing counted once. */
function mergedTuples(texts: readonly string[]): Tuple[] {
  const merged: Tuple[] = [];
  for (const tuple of texts.flatMap((text) => tuplesOf(parseScene(text)))) {
    if (!merged.some((other) => matches(tuple, other))) merged.push(tuple);
  }
  return merged;
}

/** SPICE (Anderson et al. 2016) on cutline's own parser: the F1 of a caption's tuples against all its references'. */
export function spiceLite(items: readonly { candidate: string; references: readonly string[] }[]): Measured {
  return meanOf(
    Float64Array.from(items, ({ candidate, references }) => {
      const said = mergedTuples([candidate]);
      const wanted = mergedTuples(references);
      const right = said.filter((tuple) => wanted.some((other) => matches(tuple, other))).length;
      return right === 0 ? 0 : (2 * Math.min(right, wanted.length)) / (said.length + wanted.length);
    }),
  );
}
