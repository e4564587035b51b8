import type { Adjective } from "./lexicon.js";
import { conjugated, type Link, listed, type Phrase, type Predicate, type Sentence, spaced } from "./tree.js";

type Case = "N" | "A" | "D" | "G";

// Each row is masculine, feminine, neuter, plural.
const DEFINITE = table("der die das die", "den die das die", "dem der dem den", "des der des der");
const AFTER_EIN = table("- e - e", "en e - e", "em er em en", "es er es er");
const STRONG = table("er e es e", "en e es e", "em er em en", "en er en er");
const WEAK = table("e e e en", "en e e en", "en en en en", "en en en en");
const [FEMININE, PLURAL] = [1, 3];
const COLUMNS: Record<string, number> = { m: 0, w: 0, f: FEMININE, n: 2, p: PLURAL };

const NUMBERS: Record<string, string> = { two: "zwei", three: "drei", four: "vier", five: "fünf", six: "sechs" };
const QUANTIFIERS: Record<string, string> = { some: "einig", several: "mehrer", many: "viel" };
const CONTRACTIONS: Record<string, string> = {
  "in dem": "im",
  "an dem": "am",
  "von dem": "vom",
  "bei dem": "beim",
  "in das": "ins",
};

function table(...rows: string[]): Record<Case, string[]> {
  const [N, A, D, G] = rows.map((row) => row.replaceAll("-", "").split(" "));
  return { N, A, D, G };
}

function isMass({ noun }: Phrase): boolean {
  return !noun.de.includes("/");
}

function columnOf(phrase: Phrase): number {
  return phrase.plural && !isMass(phrase) ? PLURAL : COLUMNS[phrase.noun.de[0]];
}

function declined(phrase: Phrase, kase: Case): string {
  const [singular, ending = "-"] = phrase.noun.de.slice(2).split("/");
  const plural = ending.replace(/^-/, singular);
  if (columnOf(phrase) === PLURAL) return kase === "D" && !/[ns]$/.test(plural) ? `${plural}n` : plural;
  if (phrase.noun.de[0] === "w") return kase === "N" ? singular : plural;
  if (kase !== "G" || columnOf(phrase) === FEMININE) return singular;
  return singular + (/bus$/i.test(singular) ? "ses" : /(s|ß|z|sch|ld|nd)$/.test(singular) ? "es" : "s");
}

/** The determiner, and the ending of the adjectives after it. `owner` is "sein" or "ihr". */
function determined(phrase: Phrase, kase: Case, owner: string): [word: string, ending: string] {
  const { determiner } = phrase;
  const column = columnOf(phrase);
  const [strong, weak, ending] = [STRONG, WEAK, AFTER_EIN].map((endings) => endings[kase][column]);
  if (determiner === "the") return [DEFINITE[kase][column], weak];
  if (determiner === "own") return [owner + ending, ending ? weak : strong];
  if (determiner === "a" && column !== PLURAL && !isMass(phrase)) return [`ein${ending}`, ending ? weak : strong];
  if (determiner in QUANTIFIERS) return [QUANTIFIERS[determiner] + (column === PLURAL ? strong : ""), strong];
  return [NUMBERS[determiner] ?? "", strong];
}

function modified(adjectives: readonly Adjective[], ending: string, noun: string): string {
  return adjectives.reduceRight((rest, { de, colour }, at) => {
    if (de.endsWith("-")) return de.slice(0, -1) + rest[0].toLowerCase() + rest.slice(1);
    if (colour && adjectives[at + 1]?.colour) return `${de.replace("farben", "")}-${rest}`;
    return `${de}${ending} ${rest}`;
  }, noun);
}

function contents({ noun, of }: Phrase, kase: Case, owner: string): string {
  if (of.length === 0) return "";
  if (noun.kinds.has("view")) return phrases(of, "G", owner);
  // "Ein Glas Wein", but "eine Gruppe von Kindern" and "ein Teller mit Reis".
  if (noun.kinds.has("measure") || noun.kinds.has("bouquet")) return phrases(of, kase === "G" ? "N" : kase, owner);
  const preposition = noun.kinds.has("variety") ? "an" : noun.kinds.has("group") ? "von" : "mit";
  return `${preposition} ${phrases(of, "D", owner)}`;
}

function phrases(parts: readonly Phrase[], kase: Case, owner: string): string {
  // Only an article can show the genitive.
  if (kase === "G" && parts.some((part) => !/^(de|ein|sein|ihr)/.test(determined(part, kase, owner)[0])))
    return `von ${phrases(parts, "D", owner)}`;
  const written = parts.map((part) => {
    const [determiner, ending] = determined(part, kase, owner);
    return spaced(
      determiner,
      modified(part.adjectives, ending, declined(part, kase)),
      contents(part, kase, owner),
      ...part.attributes.map((attribute) => linked(attribute, owner)),
    );
  });
  return listed(written, "und");
}

function linked({ sense, object }: Link, owner: string): string {
  return sense.de.replace(/\{(.)\}/, (_, kase: Case) => phrases(object, kase, owner));
}

function clause(predicate: Predicate, plural: boolean, owner: string): string {
  // "Entlang" and "hinunter" act as particles of the verb, which close the clause.
  const closes = ({ sense }: Link): number => Number(/\} \p{L}+$/u.test(sense.de));
  const places = predicate.adjuncts.toSorted((a, b) => closes(a) - closes(b)).map((link) => linked(link, owner));
  const [front, back = ""] = conjugated(linked(predicate, owner), plural).split("…");
  return spaced(front.trim(), ...places, back.trim());
}

export function german({ subject, adjuncts, predicates }: Sentence): string {
  const plural = subject.length > 1 || columnOf(subject[0]) === PLURAL;
  const owner = plural || columnOf(subject[0]) === FEMININE ? "ihr" : "sein";
  const text = spaced(
    phrases(subject, "N", owner),
    ...adjuncts.map((link) => linked(link, owner)),
    listed(
      predicates.map((predicate) => clause(predicate, plural, owner)),
      "und",
    ),
  ).replace(/\b(in|an|von|bei) (dem|das)\b/g, (words) => CONTRACTIONS[words] ?? words);
  return `${text[0].toUpperCase()}${text.slice(1)}.`;
}
