import type { Ban } from "../../text/bans.js";

/** What the rules need to know about a language. Words are in lower case unless they are written into captions. */
export interface Language {
  /** The full stop. */
  readonly stop: string;
  /** Whether a sentence would be unfinished after this word. */
  dangles(word: string): boolean;
  /** Whether a full stop after this word would not be read as the end of a sentence. */
  abbreviates(word: string): boolean;
  /** Whether this is a word that captions use. */
  knows(word: string): boolean;
  /** Matches the first words of a caption that talks about the picture instead of what is in it. */
  readonly emptyOpening: RegExp;
  ban(phrase: string): Ban;
  readonly gendered: readonly Ban[];
  /** The last resort when a model offers nothing that is allowed: two-letter words, and words that can end a sentence. */
  readonly links: readonly string[];
  readonly closers: readonly string[];
}
