import type { Adjective, Kinds, Noun, Sense } from "./lexicon.js";

export type Quantity = "two" | "three" | "four" | "five" | "six" | "some" | "several" | "many";

/** "a" is any indefinite, also of a plural or a mass. "own" is the subject's. "none" follows "a plate of". */
export type Determiner = "a" | "the" | "own" | "none" | Quantity;

export interface Phrase {
  readonly determiner: Determiner;
  /** Two colours in a row are one pattern, as in "a red and white bus". */
  readonly adjectives: readonly Adjective[];
  readonly noun: Noun;
  readonly plural: boolean;
  /** The members of a group, or the contents of a plate. */
  readonly of: readonly Phrase[];
  readonly attributes: readonly Link[];
}

/** A verb or a preposition, and the phrases that "and" joins as its object. */
export interface Link {
  readonly sense: Sense;
  readonly object: readonly Phrase[];
}

export interface Predicate extends Link {
  readonly adjuncts: readonly Link[];
}

export interface Sentence {
  readonly subject: readonly Phrase[];
  /** Those that come before any verb. */
  readonly adjuncts: readonly Link[];
  readonly predicates: readonly Predicate[];
}

/** A herd of cows does what cows do. */
export function kindsOf({ noun, of }: Phrase): Kinds {
  return noun.kinds.has("group") && of.length > 0 ? kindsOf(of[0]) : noun.kinds;
}

export function listed(items: readonly string[], and: string): string {
  return items.length < 2 ? items.join("") : `${items.slice(0, -1).join(", ")} ${and} ${items.at(-1)}`;
}

export function spaced(...parts: readonly string[]): string {
  return parts.filter(Boolean).join(" ");
}

/** Picks from each "singular/plural" of a template. */
export function conjugated(template: string, plural: boolean): string {
  return template.replace(/(\S+)\/(\S+)/g, plural ? "$2" : "$1");
}
