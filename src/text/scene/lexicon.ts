import { readFileSync } from "node:fs";
import type { Reading, Tagger } from "./tagger.js";

export const LEXICON_FILE = new URL("../../../models/scene-lexicon.json", import.meta.url);

/** What recipes/scene/lexicon.ts writes. */
export interface StoredLexicon {
  readonly transitions: Tagger["transitions"];
  readonly animate: readonly string[];
  readonly words: readonly (readonly [string, readonly Reading[]])[];
}

export interface Lexicon extends Tagger {
  /** The lemmas of people and animals. */
  readonly animate: ReadonlySet<string>;
}

let loaded: Lexicon | undefined;

export function lexicon(): Lexicon {
  if (!loaded) {
    const { transitions, animate, words }: StoredLexicon = JSON.parse(readFileSync(LEXICON_FILE, "utf8"));
    loaded = { transitions, animate: new Set(animate), words: new Map(words) };
  }
  return loaded;
}
