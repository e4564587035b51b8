// What each English word can become in one language. The network only chooses among these forms, and orders them.
import { z } from "zod";
import { ENGLISH } from "../../languages/english.js";
import { fold } from "../../text/words.js";
import { isLiteral, type Word } from "./english.js";

/** Ends the first part of a compound: "Holz‿" and "Tisch" make "Holztisch". */
export const JOINT = "‿";
/** The function word that ends a translation. */
export const END = "";
/** A form with less than this share of its word's uses is offered only beside the neighbours that call for it. */
const RARE = 0.01;
/** A word that was seen this often has shown its forms, so the rules make up none for it. */
const WELL_KNOWN = 60;
/** How much it counts that a sense is rare. The network alone trusts its own sense of word order too much. */
const PRIOR = 1.5;
/** A sense that the glossary does not list must outweigh this much evidence for those that it does. */
const LISTED = 10;
/** An English word that the glossary lacks may be there with another of these endings. */
const ENDINGS = ["", "s", "es", "e", "y", "ies", "ing", "ed"];

function table<Item extends z.ZodType>(item: Item): z.ZodType<[string, z.infer<Item>[]][]> {
  return z.array(z.tuple([z.string(), z.array(item)]));
}

export const TABLES = z.object({
  /** An English word's translations, each with its gender if it is a noun. */
  glossary: table(z.tuple([z.string(), z.string()])),
  /** The forms that it took in the pairs, commonest first, with the neighbours that call for each. "" is no form. */
  seen: table(z.tuple([z.string(), z.number(), z.array(z.string())])),
  /** For a kind of stem, the endings that are swapped: what goes, what comes, and for what share of such stems. */
  rules: table(z.tuple([z.string(), z.string(), z.number()])),
  /** The function words and marks that may stand for no English word. */
  free: z.array(z.string()),
  /** For a class of form, the classes that hardly ever follow it, with the log of how much rarer than chance they are. */
  clashes: table(z.tuple([z.string(), z.number()])),
});

export type Tables = z.infer<typeof TABLES>;
export type Glossary = ReadonlyMap<string, Tables["glossary"][number][1]>;

/** Something that a step can write. */
export interface Option {
  /** Its English word, counted from 1. A free word has 0. */
  readonly slot: number;
  readonly form: string;
  readonly gender: string;
  readonly features: readonly string[];
  /** For a content word, the log of how common this sense is, against its commonest. */
  readonly prior?: number;
  readonly isContent?: boolean;
}

export interface Slot {
  /** Whether its word is usually translated by a word of its own. */
  readonly needed: boolean;
  readonly isContent?: boolean;
  readonly features: readonly string[];
}

export interface Sentence {
  readonly slots: readonly Slot[];
  readonly options: readonly Option[];
}

/** How `form` is spelled after the form `before`: with a space, or joined to it. */
export function spelledAfter(before: string, form: string): string {
  const text = form.endsWith(JOINT) ? form.slice(0, -1) : form;
  if (before.endsWith(JOINT)) return text.charAt(0).toLowerCase() + text.slice(1);
  return /\p{L}'$|[-(]$/u.test(before) || /^([-.,;:!?)।]|'s)$/.test(form) ? text : ` ${text}`;
}

/** Whether two words differ only in case and in a short ending. */
export function areAkin(one: string, other: string): boolean {
  const [a, b] = [one, other].map((word) => word.toLowerCase().replace(/[-‿]$/, ""));
  const shared = sharedStart(a, b);
  const rest = Math.max(a.length, b.length) - shared;
  return rest === 0 || rest <= Math.min(3, shared - 1);
}

export function sharedStart(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

/** A word of a glossary's entry that may be inflected, between the words that stay. */
export interface Stem {
  readonly before: string;
  readonly word: string;
  readonly after: string;
  readonly gender: string;
  /** Its keys among the rules, from the most specific. */
  readonly kinds: readonly string[];
}

/** The stems of a word's own entry or, with `borrowed`, of the entries that have another English ending. */
export function stemsOf(glossary: Glossary, key: string, borrowed: boolean): Stem[] {
  const swaps = ENDINGS.filter((own) => key.endsWith(own) && key.length > own.length + 2).flatMap((own) =>
    ENDINGS.filter((other) => other !== own).map((other) => [own, other]),
  );
  return (borrowed ? swaps : [["", ""]]).flatMap(([own, other]) =>
    (glossary.get(key.slice(0, key.length - own.length) + other) ?? []).flatMap(([form, gender]) => {
      const words = form.split(" ");
      return [...new Set([0, words.length - 1])].map((at): Stem => {
        const word = words[at];
        const kind = `${other}>${own} ${gender} ${words.length === 1 ? "only" : at ? "last" : "first"}`;
        const [before, after] = at ? [form.slice(0, -word.length), ""] : ["", form.slice(word.length)];
        return { before, word, after, gender, kinds: [`${kind} ${word.slice(-2)}`, `${kind} ${word.slice(-1)}`, kind] };
      });
    }),
  );
}

export function neighboursOf(words: readonly Word[], at: number): string[] {
  return [`<${words[at - 1]?.key ?? ""}`, `>${words[at + 1]?.key ?? ""}`];
}

/** What agreement, elision and word order can depend on. */
export function traitsOf(form: string, gender: string): string[] {
  const small = form.toLowerCase();
  const [first] = small.split(" ");
  return [
    `is ${form}`,
    `gender ${gender} ${first.slice(-1)}`,
    `gender ${gender}`,
    `shape ${form === small} ${first === small}`,
    ...[1, 2].map((length) => `starts ${small.slice(0, length)}`),
    ...[1, 2, 3].map((length) => `ends ${length} ${(gender ? first : small).slice(-length)}`),
  ];
}

/** The classes that a form is in, for the form after it or the one before. */
export function classesOf({ form, gender }: Pick<Option, "form" | "gender">, side: "first" | "last"): string[] {
  const word = form.split(/ |(?<=')(?=.)/).at(side === "first" ? 0 : -1) as string;
  const sound = /^[aeiouyœ]/i.test(word.normalize("NFD")) ? "(vowel)" : /^[^hH\P{L}]/u.test(word) && "(consonant)";
  return [word, gender && `(${gender})`, side === "first" && sound].filter(
    (name) => typeof name === "string" && name,
  ) as string[];
}

function isContentWord(key: string): boolean {
  return /[\p{L}\p{N}]{2}/u.test(key) && !ENGLISH.dangles(key);
}

const logScale = (value: number): number => Math.max(-6, Math.min(6, Math.round(Math.log2(value))));

type Offer = Omit<Option, "slot"> & { readonly neighbours: readonly string[]; readonly weight: number };

export class Lexicon {
  readonly #glossary: Glossary;
  readonly #seen: ReadonlyMap<string, Tables["seen"][number][1]>;
  readonly #rules: ReadonlyMap<string, Tables["rules"][number][1]>;
  readonly #clashes: ReadonlyMap<string, ReadonlyMap<string, number>>;
  readonly #free: readonly Option[];
  /** Every form in the glossary or the pairs, with its gender if it is known. */
  readonly #genders = new Map<string, string>();
  readonly #offers = new Map<string, Offer[]>();

  constructor({ glossary, seen, rules, free, clashes }: Tables) {
    this.#clashes = new Map(clashes.map(([before, after]) => [before, new Map(after)]));
    [this.#glossary, this.#seen, this.#rules] = [new Map(glossary), new Map(seen), new Map(rules)];
    this.#free = free.map((form) => ({ slot: 0, form, gender: "", features: [`free ${form}`, `is ${form}`] }));
    for (const [form] of seen.flatMap(([, forms]) => forms)) this.#genders.set(form, "");
    for (const [form, gender] of glossary.flatMap(([, forms]) => forms))
      this.#genders.set(form, this.#genders.get(form) || gender);
  }

  readonly lists = (key: string): boolean => this.#glossary.has(key);

  /**
   * Nats off an option that follows those `chosen`, as "la" before a masculine noun. The network learns only from right
   * beginnings, so it cannot see for itself that an article was wrong.
   */
  clash(chosen: readonly Option[], option: Option): number {
    const odds = (last: Option | undefined, classes: readonly string[]): number[] =>
      (last ? classesOf(last, "last") : []).flatMap((a) => classes.map((b) => this.#clashes.get(a)?.get(b) ?? 0));
    const [last, earlier] = chosen.toReversed();
    const overAdjective = last?.isContent && !last.gender && !earlier?.gender;
    return Math.min(
      0,
      ...odds(last, classesOf(option, "first")),
      ...odds(earlier, overAdjective ? [`(${option.gender})`] : []),
    );
  }

  /** The English word that most often has this form. */
  englishOf(form: string): string | undefined {
    const weights = new Map<string, number>();
    const weigh = (key: string, other: string, weight: number): void => {
      if (other.length === form.length && fold(other) === fold(form))
        weights.set(key, (weights.get(key) ?? 0) + weight);
    };
    for (const [key, forms] of this.#glossary) for (const [other] of forms) weigh(key, other, 2);
    for (const [key, forms] of this.#seen) for (const [other, count] of forms) weigh(key, other, count);
    return [...weights].sort((a, b) => b[1] - a[1])[0]?.[0];
  }

  sentence(words: readonly Word[]): Sentence {
    const slots: Slot[] = [{ needed: false, features: ["no word"] }];
    const options = [...this.#free];
    for (const [at, word] of words.entries()) {
      const { key, text } = word;
      const [seen, around] = [this.#seen.get(key) ?? [], neighboursOf(words, at)];
      const calledBy = (neighbours: readonly string[] = []): string[] =>
        around.filter((each) => neighbours.includes(each)).map((each) => `called by ${each[0]}`);
      const offers = (isLiteral(word) ? [] : this.#offersOf(key)).filter(
        ({ features, neighbours }) => !features.includes("rare") || calledBy(neighbours).length > 0,
      );
      const shape = isLiteral(word) ? key : (/^\d|^\p{Lu}\p{Ll}|^\p{Lu}|^\p{L}/u.exec(text)?.[0] ?? "");
      const kind = `${shape
        .replace(/\p{Lu}/u, "A")
        .replace(/\p{Ll}$/u, "a")
        .replace(/\d/, "0")} ${at === 0}`;
      const copy = [`copy ${kind} ${offers.length > 0}`, ...(isLiteral(word) ? [`is ${key}`] : traitsOf(text, ""))];
      const same = offers.some(({ form }) => form === text);
      const isContent = isContentWord(key);
      for (const { form, gender, features, neighbours, weight } of offers) {
        const listed = features.some((name) => /^(listed|rule) /.test(name));
        const called = around.some((each) => neighbours.includes(each) && isContentWord(each.slice(1)));
        const prior =
          isContent && !listed && !called
            ? PRIOR * Math.log(weight / (offers[0].weight + (this.lists(key) ? LISTED : 0)))
            : 0;
        const all = [...features, ...calledBy(neighbours), ...(form === text ? [`same ${kind}`] : [])];
        options.push({ slot: at + 1, form, gender, features: all, prior, isContent });
      }
      if (!same) options.push({ slot: at + 1, form: text, gender: "", features: copy });

      const [, left = 0, leftBy] = seen.find(([form]) => form === "") ?? [];
      const share = left / (seen.reduce((total, [, count]) => total + count, 0) + 1);
      const likeliest = offers[0] ? traitsOf(offers[0].form, offers[0].gender).slice(1, -1) : [];
      const features = [`english ${key}`, `kind ${kind}`, `left out ${logScale(share)}`, ...calledBy(leftBy)];
      slots.push({
        needed: share < 0.5,
        isContent,
        features: [...features, ...likeliest.map((trait) => `likeliest ${trait}`)],
      });
    }
    return { slots, options };
  }

  /** The likeliest comes first. */
  #offersOf(key: string): Offer[] {
    const known = this.#offers.get(key);
    if (known) return known;
    const seen = (this.#seen.get(key) ?? []).filter(([form]) => form !== "");
    const total = seen.reduce((sum, [, count]) => sum + count, 0);
    const found = new Map(seen.map(([form]) => [form, { gender: this.#genders.get(form) ?? "", why: [] as string[] }]));
    const add = (form: string, gender: string, ...why: string[]): void => {
      if (!found.get(form)?.why.length) found.set(form, { gender, why });
    };
    for (const [rank, [form, gender]] of (this.#glossary.get(key) ?? []).entries()) add(form, gender, `listed ${rank}`);
    for (const { before, word, after, gender, kinds } of stemsOf(this.#glossary, key, !this.lists(key))) {
      for (const [cut, ending, share] of kinds.map((kind) => this.#rules.get(kind)).find(Boolean) ?? []) {
        const form = before + word.slice(0, word.length - cut.length) + ending + after;
        const why = [`rule ${cut}>${ending} ${gender}`, `odds ${logScale(share)} ${this.#genders.has(form)}`];
        const trusted = total < WELL_KNOWN || this.#genders.has(form);
        if (word.endsWith(cut) && trusted) add(form, gender, ...why, `borrowed ${!this.lists(key)}`);
      }
    }
    const offers = [...found].map(([form, { gender, why }], rank) => {
      const [, count = 0, neighbours = []] = seen[rank] ?? [];
      const akin = seen.reduce((sum, [other, times]) => sum + (areAkin(form, other) ? times : 0), 0);
      const features = [
        ...traitsOf(form, gender),
        ...why,
        `seen ${logScale(count / (total + 1))} of ${logScale(total) >> 1}`,
        `akin ${logScale(akin / (total + 1))} of ${logScale(total)} ${why.length > 0}`,
        ...(why.length === 0 && count < RARE * total ? ["rare"] : []),
      ];
      return { form, gender, features, neighbours, weight: count + akin + (why[0] === "listed 0" ? 2.5 : 0) };
    });
    offers.sort((a, b) => b.weight - a.weight);
    if (offers.length > 0) this.#offers.set(key, offers);
    return offers;
  }
}
