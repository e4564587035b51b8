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

const CAPTION_VERBS = "(sitting|standing|holding|riding|playing|walking|wearing|eating|flying|looking|laying|lying)";
const ING_NOUNS =
  "(building|ceiling|clothing|painting|railing|frosting|icing|topping|dressing|awning|evening|morning|lighting|siding|" +
  "bedding|wedding|pudding|setting|crossing|string|spring|swing|something|anything|nothing|everything|during)";

let tagger: typeof nlp | undefined;

/** A noun or a content verb, in lower case. */
export interface ContentWord {
  readonly word: string;
  readonly lemma: string;
  readonly noun: boolean;
}

/** The lower-case lemmas of a caption's nouns and content verbs, in order. */
export function skeletonOf(text: string): string[] {
  return contentOf(text).map(({ lemma }) => lemma);
}

export function contentOf(text: string): ContentWord[] {
  // The tagger takes a third of a second to load, which a command that fails early should not pay.
  tagger ??= createRequire(import.meta.url)("compromise/two") as typeof nlp;
  // In lower case, since the tagger takes a capital for a name and leaves names uninflected.
  const document = tagger(text.toLowerCase());
  // A caption often has no finite verb, and then the tagger reads "a man holding a kite" as a run of nouns.
  document
    .match("#Noun [/.{3}ing$/] (#Determiner|#Preposition|#Possessive|next|#Value)", 0)
    .not(ING_NOUNS)
    .tag("Gerund");
  document.match("[/.{3}ing$/] (#Determiner|#Possessive)", 0).not(ING_NOUNS).tag("Gerund");
  document.match(`!#Determiner [${CAPTION_VERBS}]`, 0).tag("Gerund");
  const terms: Term[] = document.compute("root").docs.flat();
  return terms
    .filter(isContent)
    .map(({ normal, root = normal, tags }) => ({
      word: normal,
      lemma: root.replace(/'s?$/, ""),
      noun: !tags?.has("Verb"),
    }))
    .filter(({ lemma }) => /\p{L}/u.test(lemma) && !EMPTY_LEMMAS.has(lemma));
}

function isContent({ tags }: Term): boolean {
  if (!tags) return false;
  return (tags.has("Noun") || tags.has("Verb")) && !FUNCTION_TAGS.some((tag) => tags.has(tag));
}
