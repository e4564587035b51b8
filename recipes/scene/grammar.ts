import type { State } from "../../src/text/scene/tagger.js";

const PHRASE = "a, the, number, adjective, noun, plural";
const LINK = "preposition, to, and, comma, stop, while";
const AFTER_NOUN = `${LINK}, be, modal, that, 's, verb-ing, verb-ed, adverb`;
const AFTER_VERB = `${PHRASE}, ${LINK}, pronoun, adverb`;
const VERBS = "verb, verb-s, verb-ing, verb-ed";

/** What English lets follow each state. Untagged text cannot teach this: it is what keeps the tags meaning their names. */
const FOLLOWERS: Record<State, string> = {
  a: "a adjective, a noun, adverb, number",
  "a adjective": "a adjective, a noun, and, comma",
  "a noun": `a noun, verb-s, ${AFTER_NOUN}`,
  the: "adjective, noun, plural, number, adverb",
  number: "adjective, noun, plural, preposition",
  "'s": "adjective, noun, plural",
  adjective: `adjective, noun, plural, ${LINK}`,
  noun: `noun, plural, verb-s, ${AFTER_NOUN}`,
  plural: `verb, ${AFTER_NOUN}`,
  pronoun: `${LINK}, ${VERBS}, be, modal`,
  adverb: `${LINK}, ${VERBS}, adjective`,
  verb: AFTER_VERB,
  "verb-s": `${AFTER_VERB}, verb-ing`,
  "verb-ing": AFTER_VERB,
  "verb-ed": AFTER_VERB,
  preposition: `${PHRASE}, pronoun, preposition, stop`,
  to: `${PHRASE}, pronoun, verb, be`,
  be: `${PHRASE}, preposition, verb-ing, verb-ed, adverb, not, be`,
  modal: "verb, be, not",
  not: `${VERBS}, adjective, be`,
  there: "be",
  that: "be, modal, verb, verb-s, verb-ed, a, the, pronoun",
  while: `${PHRASE}, pronoun, verb-ing`,
  and: `${PHRASE}, verb-s, verb-ing, verb-ed, pronoun, be, there`,
  comma: `${PHRASE}, and, verb-ing, verb-ed, preposition, while, that`,
  stop: `${PHRASE}, there, pronoun, preposition, stop`,
};

export const STATES = Object.keys(FOLLOWERS) as State[];

/** How readily `to` follows `from`, from 0 to 1. */
export function plausibility(from: State, to: State): number {
  if (FOLLOWERS[from].split(", ").includes(to)) return 1;
  const entersSingular = to.startsWith("a ");
  const leavesSingular = /^a( |$)/.test(from) && (to === "noun" || to === "adjective");
  return entersSingular || leavesSingular ? 1e-4 : 0.1;
}
