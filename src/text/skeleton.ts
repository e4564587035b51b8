import { createRequire } from "node:module";
import type nlp from "compromise/two";

interface Term {
  readonly normal: string;
  readonly root?: string;
  readonly tags?: Set<string>;
}

const FUNCTION_TAGS = ["Pronoun", "Auxiliary", "Copula", "Modal", "Particle", "Determiner", "Preposition"];
const EMPTY_LEMMAS = new Set(
  "be is am are was were been being have has had having do its his her their my our your there here that".split(" "),
);

let tagger: typeof nlp | undefined;

/** The lower-case lemmas of a caption's nouns and content verbs, in order. */
export function skeletonOf(text: string): string[] {
  // The tagger takes a third of a second to load, which a command that fails early should not pay.
  tagger ??= createRequire(import.meta.url)("compromise/two") as typeof nlp;
  // In lower case, since the tagger takes a capital for a name and leaves names uninflected.
  const terms: Term[] = tagger(text.toLowerCase()).compute("root").docs.flat();
  return terms
    .filter(isContent)
    .map((term) => (term.root ?? term.normal).replace(/'s?$/, ""))
    .filter((lemma) => /\p{L}/u.test(lemma) && !EMPTY_LEMMAS.has(lemma));
}

function isContent({ tags }: Term): boolean {
  if (!tags) return false;
  return (tags.has("Noun") || tags.has("Verb")) && !FUNCTION_TAGS.some((tag) => tags.has(tag));
}
