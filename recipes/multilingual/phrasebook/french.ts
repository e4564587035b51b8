import type { Adjective } from "./lexicon.js";
import { conjugated, type Link, listed, type Phrase, type Sentence, spaced } from "./tree.js";

interface Agreement {
  readonly feminine: boolean;
  readonly plural: boolean;
}

/** A vowel, or an h that is not aspirated. */
const VOWEL = /^(?!hot-dog|hamburger|haut|haricot|hibou)[aeiouhéèêâîœ]/;

const QUANTITIES: Record<string, string> = {
  two: "deux",
  three: "trois",
  four: "quatre",
  five: "cinq",
  six: "six",
  some: "quelques",
  several: "plusieurs",
  many: "beaucoup de",
};
const CONTRACTIONS: Record<string, string> = { "de le": "du", "de les": "des", "à le": "au", "à les": "aux" };

function agreementOf(parts: readonly Phrase[]): Agreement {
  return {
    feminine: parts.every(({ noun }) => noun.fr[0] === "f"),
    plural: parts.length > 1 || parts[0].plural || parts[0].noun.fr[1] === "p",
  };
}

function pluralOf(word: string): string {
  if (/[sxz]$/.test(word)) return word;
  return /(eau|eu)$/.test(word) ? `${word}x` : `${word}s`.replace(/als$/, "aux");
}

function agreeing(forms: string, { feminine, plural }: Agreement, next = ""): string {
  const [masculine, female = masculine.replace(/e?$/, "e"), males, liaison = masculine] = forms.split("/");
  if (feminine) return plural ? `${female}s` : female;
  if (plural) return males ?? masculine.replace(/(?<![sx])$/, "s");
  return VOWEL.test(next) ? liaison : masculine;
}

function nounOf({ noun, plural }: Phrase): string {
  const [singular, irregular] = noun.fr.replace(/^\S+ /, "").split("/");
  return plural && noun.fr[1] !== "p" ? (irregular ?? singular.replace(/^\S+/, pluralOf)) : singular;
}

function modified(adjectives: readonly Adjective[], agreement: Agreement, noun: string): string {
  const after = ({ fr }: Adjective): string => (fr.startsWith("=") ? fr.slice(1) : agreeing(fr, agreement));
  const colours = adjectives.filter(({ colour }) => colour);
  return adjectives.reduceRight((rest, adjective) => {
    if (adjective.colour) return adjective === colours[0] ? `${rest} ${listed(colours.map(after), "et")}` : rest;
    if (adjective.fr.startsWith("<")) return `${agreeing(adjective.fr.slice(1), agreement, rest)} ${rest}`;
    return `${rest} ${after(adjective)}`;
  }, noun);
}

/** `preposition` is "de", "à", "en" or nothing, and `next` the words that follow. */
function determinerOf(part: Phrase, preposition: string, next: string, owners: boolean): string {
  const { feminine, plural } = agreementOf([part]);
  const definite = plural ? "les" : feminine || VOWEL.test(next) ? "la" : "le";
  if (part.determiner in QUANTITIES) return QUANTITIES[part.determiner];
  if (part.determiner === "none" || preposition === "en") return "";
  if (part.determiner === "the") return definite;
  if (part.determiner === "own" && owners) return plural ? "leurs" : "leur";
  if (part.determiner === "own") return plural ? "ses" : feminine && !VOWEL.test(next) ? "sa" : "son";
  if (!plural && !part.noun.kinds.has("mass")) return feminine ? "une" : "un";
  if (preposition === "de") return "";
  return plural && part.adjectives.some(({ fr }) => fr.startsWith("<")) ? "de" : `de ${definite}`;
}

/** "De", "à" and "en" are repeated before each phrase of a list. `owners` is whether the subject is several. */
function phrases(parts: readonly Phrase[], preposition: string, owners: boolean): string {
  const written = parts.map((part) => {
    const agreement = agreementOf([part]);
    const words = modified(part.adjectives, agreement, nounOf(part));
    return spaced(
      preposition,
      determinerOf(part, preposition, words, owners),
      words,
      phrases(part.of, "de", owners),
      ...part.attributes.map((attribute) => linked(attribute, agreement, owners)),
    );
  });
  return listed(written, "et");
}

function linked({ sense, object }: Link, host: Agreement, owners: boolean): string {
  return conjugated(sense.fr, host.plural)
    .replace(/(\S+)\*/g, (_, word: string) => agreeing(word, host))
    .replace(/(?:(?<!\S)(de|à|en) )?\{\}/, (_, preposition = "") => phrases(object, preposition, owners));
}

export function french({ subject, adjuncts, predicates }: Sentence): string {
  const agreement = agreementOf(subject);
  const owners = agreement.plural || subject[0].noun.kinds.has("group");
  const say = (links: readonly Link[]): string => spaced(...links.map((link) => linked(link, agreement, owners)));
  const text = spaced(
    phrases(subject, "", owners),
    say(adjuncts),
    listed(
      predicates.map((predicate) => say([predicate, ...predicate.adjuncts])),
      "et",
    ),
  )
    .replace(/(?<!\S)(de|à) les?(?= )/g, (words) => CONTRACTIONS[words])
    .replace(/(?<!\S)(de|la) (?=(\S+))/g, (all, word: string, next: string) =>
      VOWEL.test(next) ? `${word[0]}'` : all,
    );
  return `${text[0].toUpperCase()}${text.slice(1)}.`;
}
