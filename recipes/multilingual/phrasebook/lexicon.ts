import { readFileSync } from "node:fs";
import { groupBy } from "../../coco.js";
import { readTable } from "../../table.js";

export type Translations = Record<"de" | "fr" | "hi", string>;

/** What a noun is, from its own name up to "being" or "thing". */
export type Kinds = ReadonlySet<string>;

export interface Noun extends Translations {
  readonly kinds: Kinds;
  readonly cue?: RegExp;
}

export interface Adjective extends Translations {
  readonly fits: Filter;
  readonly colour: boolean;
}

/** One sense of a verb or a preposition. Its translations are templates, as verbs.tsv explains. */
export interface Sense extends Translations {
  readonly host: Filter;
  /** Absent when it takes no object. */
  readonly object?: Filter;
  readonly role: string;
}

export type Filter = (kinds: Kinds) => boolean;

/** English words that stand for an entry. */
export type Spelling<T> = T & { readonly words: readonly string[] };

/** Spellings by their first word: the longest first, and then in the order of the table. */
export type Index<T> = ReadonlyMap<string, readonly Spelling<T>[]>;

/** Each kind, and the kinds that belong to it. */
const FAMILIES: Record<string, string> = {
  being: "person animal",
  animal: "bird",
  vehicle: "motor cycle cart train plane boat",
  item: "flat food drink vessel device plush",
  flat: "board worn",
  worn: "garment",
  box: "vessel",
  furniture: "seat table",
  fixture: "sign",
  place: "room area meadow pitch way stop station slope shore waters ground cover",
};

const PLURALS: Record<string, string> = {
  person: "people",
  child: "children",
  goose: "geese",
  mouse: "mice",
  knife: "knives",
  sheep: "sheep",
  aircraft: "aircraft",
};

function lineage(kind: string): string[] {
  const families = Object.keys(FAMILIES).filter((family) => FAMILIES[family].split(" ").includes(kind));
  return [kind, ...families.flatMap(lineage)];
}

/** "a,b,!c" accepts an a or a b that is no c. With no kind to ask for, it accepts all that it does not refuse. */
function filter(pattern: string): Filter {
  const terms = pattern.split(",").filter(Boolean);
  const wanted = terms.filter((term) => !term.startsWith("!"));
  const refused = terms.filter((term) => term.startsWith("!")).map((term) => term.slice(1));
  return (kinds) =>
    (wanted.length === 0 || wanted.some((kind) => kinds.has(kind))) && !refused.some((kind) => kinds.has(kind));
}

function withS(word: string): string {
  return /(s|x|sh|ch|tato|mato|^go|^do)$/.test(word) ? `${word}es` : `${word.replace(/(?<=[^aeiou])y$/, "ie")}s`;
}

function pluralOf(name: string): string {
  return name
    .replace(/\S+(?= of |$)/, (word) => PLURALS[word] ?? withS(word.replace(/(?<=l|ea)f$/, "ve")))
    .replace(/mans$/, "men");
}

function withIng(verb: string): string {
  if (/^[^aeiou]+[aeiou][^aeiouwxy]$/.test(verb)) return `${verb}${verb.at(-1)}ing`;
  return `${verb.replace(/ie$/, "y").replace(/e$/, "")}ing`;
}

export function index<T>(entries: readonly (readonly [string, T])[]): Index<T> {
  const spellings = entries.map(([name, entry]) => ({ ...entry, words: name.split(" ") }));
  return groupBy(
    spellings.sort((a, b) => b.words.length - a.words.length),
    ({ words }) => words[0],
  );
}

function rows<Column extends string>(name: string): Record<Column | "en" | keyof Translations, string>[] {
  return readTable(readFileSync(new URL(name, import.meta.url), "utf8"));
}

function sense(host: string, { object, role, de, fr, hi }: Record<"object" | "role", string> & Translations): Sense {
  return { host: filter(host), object: object === "-" ? undefined : filter(object), role, de, fr, hi };
}

/** `plural` is absent where the spelling does not tell, as with "sheep". */
export const NOUNS = index<{ noun: Noun; plural?: boolean }>(
  rows<"kinds" | "cue">("nouns.tsv").flatMap(({ en, kinds, cue, de, fr, hi }) => {
    const names = en.split(",");
    const all = new Set([names[0], ...kinds.split(" ").flatMap(lineage)]);
    if (!all.has("being")) all.add("thing");
    const noun = { kinds: all, cue: cue ? new RegExp(cue) : undefined, de, fr, hi };
    return names.flatMap((name): [string, { noun: Noun; plural?: boolean }][] => {
      if (pluralOf(name) === name) return [[name, { noun }]];
      const singular: [string, { noun: Noun; plural: boolean }] = [name, { noun, plural: false }];
      return all.has("mass") ? [singular] : [singular, [pluralOf(name), { noun, plural: true }]];
    });
  }),
);

export const ADJECTIVES = index<Adjective>(
  rows<"nouns" | "role">("adjectives.tsv").flatMap(({ en, nouns, role, de, fr, hi }) =>
    en.split(",").map((name) => [name, { fits: filter(nouns), colour: role === "colour", de, fr, hi }] as const),
  ),
);

/** `plural` is the number of subject that a finite form needs. Participles have none. */
export const VERBS = index<Sense & { plural?: boolean }>(
  rows<"subject" | "object" | "role">("verbs.tsv").flatMap((row) => {
    const verb = sense(row.subject, row);
    return row.en.split(",").flatMap((name): [string, Sense & { plural?: boolean }][] => {
      if (/^(\w+[^e]ed|asleep|about|ready)\b/.test(name)) return [[name, verb]];
      return [
        [name.replace(/^\w+/, withIng), verb],
        [name.replace(/^\w+/, withS), { ...verb, plural: false }],
        [name, { ...verb, plural: true }],
      ];
    });
  }),
);

/** `tail` follows the object, as in "with a clock on it". */
export const PREPOSITIONS = index<Sense & { tail: string[] }>(
  rows<"host" | "object" | "role">("prepositions.tsv").flatMap((row) =>
    row.en.split(",").map((name) => {
      const [head, tail] = name.split(" _ ");
      return [head, { ...sense(row.host, row), tail: tail?.split(" ") ?? [] }] as [string, Sense & { tail: string[] }];
    }),
  ),
);
