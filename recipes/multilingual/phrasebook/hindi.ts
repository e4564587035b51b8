import { kindsOf, type Link, listed, type Phrase, type Sentence, spaced } from "./tree.js";

interface Agreement {
  readonly feminine: boolean;
  readonly plural: boolean;
  readonly oblique: boolean;
}

type Endings = readonly (readonly [ending: RegExp, replacement: string])[];

// The first ending that a noun has is the one replaced.
const MASCULINE: Endings = [[/ा$/, "े"]];
const FEMININE_PLURAL: Endings = [
  [/[ीि]$/, "ियां"],
  [/ई$/, "इयां"],
  [/ा$/, "ाएं"],
  [/$/, "ें"],
];
const OBLIQUE_PLURAL: Endings = [
  [/(ी|ि|ियां)$/, "ियों"],
  [/ई$/, "इयों"],
  [/[ुू]$/, "ुओं"],
  [/[ाे]?$/, "ों"],
];

const QUANTITIES: Record<string, string> = {
  two: "दो",
  three: "तीन",
  four: "चार",
  five: "पांच",
  six: "छह",
  some: "कुछ",
  several: "कई",
  many: "बहुत सारा*",
  own: "अपना*",
};

function inflected(word: string, endings: Endings): string {
  const rule = endings.find(([ending]) => ending.test(word));
  return rule ? word.replace(...rule) : word;
}

function agreementOf({ noun, plural }: Phrase, oblique: boolean): Agreement {
  return { feminine: noun.hi[0] === "f", plural: plural || noun.hi[1] === "p", oblique };
}

/** Inflects the words marked with "*". */
function agreeing(text: string, { feminine, plural, oblique }: Agreement): string {
  if (!feminine && !plural && !oblique) return text.replaceAll("*", "");
  return text
    .replaceAll("किया*", feminine ? "की" : "किए")
    .replace(/(आ|या)\*/g, feminine ? "ई" : "ए")
    .replaceAll("ा*", feminine ? "ी" : "े");
}

function nounOf({ noun }: Phrase, { feminine, plural, oblique }: Agreement): string {
  const [, marks, singular, irregular] = /^(\S+) ([^/]+)\/?(.*)$/.exec(noun.hi) as RegExpExecArray;
  const word = plural && irregular ? irregular : singular;
  if (marks.includes("=")) return word;
  if (plural && oblique) return feminine && word.endsWith("ा") ? `${word}ओं` : inflected(word, OBLIQUE_PLURAL);
  if (marks.includes("p")) return word;
  if (feminine) return plural ? inflected(word, FEMININE_PLURAL) : word;
  return plural || oblique ? inflected(word, MASCULINE) : word;
}

/** Hindi has no article. "एक" introduces a subject, and would be pedantic before every other noun. */
function phrases(parts: readonly Phrase[], oblique: boolean, introduces = false): string {
  const written = parts.map((part) => {
    const agreement = agreementOf(part, oblique);
    const one = introduces && part.determiner === "a" && !agreement.plural && !part.noun.kinds.has("mass");
    const words = spaced(
      ...part.attributes.toReversed().map(linked),
      part.of.length > 0 ? `${phrases(part.of, true)} का*` : "",
      one ? "एक" : (QUANTITIES[part.determiner] ?? ""),
      ...part.adjectives.map(({ hi, colour }, at, all) =>
        colour && all[at + 1]?.colour ? `${hi}${all[at + 2]?.colour ? "," : " और"}` : hi,
      ),
      nounOf(part, agreement),
    );
    return agreeing(words, agreement);
  });
  return listed(written, "और");
}

/** "{O}" is oblique. "{K}" is a direct object, which takes "को" when it is alive. */
function linked({ sense, object }: Link): string {
  return sense.hi.replace(/\{(.?)\}/, (_, kase: string) =>
    kase === "K" && kindsOf(object[0]).has("being") ? `${phrases(object, true)} को` : phrases(object, kase === "O"),
  );
}

export function hindi({ subject, adjuncts, predicates }: Sentence): string {
  // A verb agrees with the nearest of several things, and is masculine for beings of both genders.
  const nearest = agreementOf(subject[subject.length - 1], false);
  const mixed = kindsOf(subject[0]).has("being") && subject.some(({ noun }) => noun.hi[0] === "m");
  const agreement = { ...nearest, feminine: nearest.feminine && !mixed, plural: nearest.plural || subject.length > 1 };
  const clauses = predicates.map((predicate) =>
    spaced(...predicate.adjuncts.toReversed().map(linked), linked(predicate), agreement.plural ? "हैं" : "है"),
  );
  const text = spaced(...adjuncts.toReversed().map(linked), phrases(subject, false, true), listed(clauses, "और"));
  return `${agreeing(text, agreement)}।`;
}
