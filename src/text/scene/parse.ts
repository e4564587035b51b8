import { ClauseReader } from "./clauses.js";
import type { SceneGraph } from "./graph.js";
import { lexicon } from "./lexicon.js";
import { chunksOf } from "./phrases.js";
import { tagWords } from "./tagger.js";
import { tokensOf } from "./tokens.js";

/** The objects, attributes and relations of an English caption or paragraph. Any text gives a graph, in linear time. */
export function parseScene(text: string): SceneGraph {
  const english = lexicon();
  return new ClauseReader(chunksOf(tagWords(tokensOf(text), english)), english.animate).read();
}
