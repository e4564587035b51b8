import {
  ADJECTIVES,
  type Adjective,
  type Index,
  index,
  NOUNS,
  type Noun,
  PREPOSITIONS,
  type Spelling,
  VERBS,
} from "./lexicon.js";
import { type Determiner, kindsOf, type Link, type Phrase, type Predicate, type Sentence } from "./tree.js";

/** What was read, and the index of the word after it. */
type Read<T> = readonly [value: T, next: number] | undefined;

interface Context {
  readonly text: string;
  readonly words: readonly string[];
  /** Set once it has been read. */
  subject?: readonly Phrase[];
  /** The object that begins at each word, since every sense of a verb or preposition asks for it. */
  readonly objects: Map<number, Read<Phrase[]>>;
}

type Written = Determiner | "pair";

const DETERMINERS = index(
  Object.entries({
    two: "two|2|a couple of|couple of|a couple",
    pair: "a pair of",
    three: "three|3",
    four: "four|4",
    five: "five",
    six: "six",
    several: "several|multiple|a number of|various",
    many: "many|lots of|a lot of|a bunch of|bunch of|numerous",
    some: "some|a few",
    own: "his|her|their|its",
    the: "the|this|these",
    a: "a|an|one",
  }).flatMap(([determiner, names]) =>
    names.split("|").map((name) => [name, { determiner: determiner as Written }] as const),
  ),
);

/** Most refusals are for an unknown word, which is quicker to find than a failed parse. */
const VOCABULARY = new Set([
  ...[DETERMINERS, ADJECTIVES, NOUNS, VERBS].flatMap((entries) =>
    [...entries.values()].flatMap((spellings) => spellings.flatMap(({ words }) => words)),
  ),
  ...[...PREPOSITIONS.values()].flat().flatMap(({ words, tail }) => [...words, ...tail]),
  ...", and while that who is are".split(" "),
]);

/** What may follow "of", by the kind of noun before it. */
const CONTENTS: Record<string, readonly string[]> = {
  view: ["being", "thing"],
  group: ["being", "item", "vehicle", "fixture", "furniture", "plant", "building"],
  measure: ["food", "drink"],
  vessel: ["food", "drink", "flower"],
};

function has(phrase: Phrase, kind: string): boolean {
  return kindsOf(phrase).has(kind);
}

function isAt({ words }: Context, at: number, wanted: readonly string[]): boolean {
  for (let offset = 0; offset < wanted.length; offset++) if (words[at + offset] !== wanted[offset]) return false;
  return true;
}

function lookUp<T>(context: Context, at: number, entries: Index<T>): Spelling<T>[] {
  return (entries.get(context.words[at]) ?? []).filter(({ words }) => isAt(context, at, words));
}

function skip({ words }: Context, at: number, optional: RegExp): number {
  return optional.test(words[at] ?? "") ? at + 1 : at;
}

/** Adjectives and their noun. The longest noun goes first, so that "brown bear" and "orange juice" stay whole. */
function nominal(context: Context, at: number): Read<Pick<Phrase, "adjectives" | "noun"> & { plural?: boolean }> {
  const head = lookUp(context, at, NOUNS).find(({ noun }) => noun.cue?.test(context.text) ?? true);
  const senses = lookUp(context, at, ADJECTIVES);
  for (const sense of senses.filter(({ words }) => words.length >= (head?.words.length ?? 0))) {
    const after = skip(context, at + sense.words.length, /^,$/);
    const joined = context.words[after] === "and";
    const rest = nominal(context, joined ? after + 1 : after);
    if (!rest || !sense.fits(rest[0].noun.kinds)) continue;
    const { adjectives } = rest[0];
    const colours = sense.colour && adjectives[0]?.colour === true;
    // "Blue green" is one colour, and "big and old" is rare.
    if (colours ? context.words[at + sense.words.length] !== "," && !joined && !adjectives[1]?.colour : joined)
      continue;
    return [{ ...rest[0], adjectives: [sense, ...adjectives] }, rest[1]];
  }
  return head && [{ adjectives: [], noun: head.noun, plural: head.plural }, at + head.words.length];
}

/** Long strings of adjectives read badly, and a material must touch its noun to make a German compound. */
function areSimple(adjectives: readonly Adjective[]): boolean {
  const colours = adjectives.flatMap(({ colour }, at) => (colour ? [at] : []));
  return (
    colours.length <= 3 &&
    adjectives.length - colours.length <= 2 &&
    colours.every((at, rank) => at === colours[0] + rank) &&
    new Set(adjectives.map(({ hi }) => hi)).size === adjectives.length &&
    !adjectives.slice(0, -1).some(({ de }) => de.endsWith("-"))
  );
}

/** The determiner and number of a noun, or nothing where they clash or English leaves the number open. */
function counted(
  written: Written | undefined,
  { kinds }: Pick<Noun, "kinds">,
  plural?: boolean,
): [Determiner, boolean] | undefined {
  if (written === undefined) return ["a", plural ?? true];
  if (written === "pair") return kinds.has("paired") ? ["a", false] : counted("two", { kinds }, plural);
  // In "a ham and cheese sandwich" the article is not the ham's.
  if (written === "a") return plural || kinds.has("mass") ? undefined : ["a", false];
  if (written === "the" || written === "own") return plural === undefined ? undefined : [written, plural];
  if (written === "none") return ["none", plural ?? true];
  if (written === "some" && plural === false) return ["a", false];
  if (kinds.has("mass")) return written === "many" ? ["many", false] : undefined;
  return written === "many" && plural === false ? undefined : [written, true];
}

/** "of" and what follows it. */
function contents(context: Context, at: number, { noun }: Pick<Phrase, "noun">): Read<Phrase[]> {
  const kind = Object.keys(CONTENTS).find((name) => noun.kinds.has(name));
  if (context.words[at] !== "of" || !kind) return noun.kinds.has("partial") ? undefined : [[], at];
  const read = list(context, at + 1, kind !== "view");
  if (!read?.[0].every((part) => CONTENTS[kind].some((name) => has(part, name)))) return undefined;
  // Captions often say "a herd of zebra".
  const parts = read[0].map((part) => (kind === "group" && !has(part, "mass") ? { ...part, plural: true } : part));
  return [parts, read[1]];
}

function phrase(context: Context, start: number, bare: boolean): Read<Phrase> {
  for (const written of bare ? [] : lookUp(context, start, DETERMINERS)) {
    // "A bunch of bananas" is a noun, and "a bunch of people" a quantity.
    if (written.words.includes("bunch") && /bunch of (\w+ )?bananas/.test(context.text)) continue;
    const read = determined(context, start + written.words.length, written.determiner);
    if (read) return read;
  }
  return determined(context, start, bare ? "none" : undefined);
}

function determined(context: Context, start: number, written: Written | undefined): Read<Phrase> {
  const head = nominal(context, start);
  if (!head || !areSimple(head[0].adjectives)) return undefined;
  if (written === "own" && !context.subject?.every((owner) => has(owner, "being"))) return undefined;
  const { adjectives, noun } = head[0];
  const count = counted(written, noun, head[0].plural);
  const of = count && contents(context, head[1], head[0]);
  if (!count || !of) return undefined;

  const attributes: Link[] = [];
  const result = { determiner: count[0], plural: count[1], adjectives, noun, of: of[0], attributes };
  let at = of[1];
  for (let read = link(context, at, result); read?.[0].sense.role === "attribute"; read = link(context, at, result)) {
    attributes.push(read[0]);
    at = read[1];
  }
  return [result, at];
}

/** "A", "A and B" or "A, B and C". */
function list(context: Context, start: number, bare = false): Read<Phrase[]> {
  const first = phrase(context, start, bare);
  if (!first) return undefined;
  const phrases = [first[0]];
  let complete: Read<Phrase[]> = [[first[0]], first[1]];
  for (let at = first[1]; /^(,|and)$/.test(context.words[at] ?? ""); ) {
    const afterComma = skip(context, at, /^,$/);
    const afterAnd = skip(context, afterComma, /^and$/);
    const next = phrase(context, afterAnd, bare);
    if (!next) break;
    phrases.push(next[0]);
    at = next[1];
    if (afterAnd > afterComma) complete = [[...phrases], at];
  }
  return complete;
}

/** An object that mixes beings and things is mostly two clauses: "a man on a bench and a dog on the grass". */
function object(context: Context, at: number): Read<Phrase[]> {
  if (!context.objects.has(at)) context.objects.set(at, list(context, at));
  const read = context.objects.get(at);
  return read?.[0].every((part) => has(part, "being") === has(read[0][0], "being")) ? read : undefined;
}

/** "In snow" and "on some grass" take the definite article in German and French. */
function located(part: Phrase): Phrase {
  const known = has(part, "place") && has(part, "mass") && part.determiner === "a";
  return known || (has(part, "sky") && part.adjectives.length === 0) ? { ...part, determiner: "the" } : part;
}

/** A preposition and its object, or an adverb. `noun` is the one that it follows, and `verb` the one that it serves. */
function link(context: Context, at: number, noun?: Phrase, verb?: Link): Read<Link> {
  for (const sense of lookUp(context, at, PREPOSITIONS)) {
    const hosts = sense.role === "attribute" ? noun && [noun] : (context.subject ?? (noun && [noun]));
    if (!hosts?.every((host) => sense.host(kindsOf(host)))) continue;
    if (sense.role === "path" && verb?.sense.role !== "moves") continue;
    if (sense.role === "means" && (verb?.sense.role !== "acts" || verb.object.length === 0)) continue;
    const start = at + sense.words.length;
    const fits = sense.object;
    if (!fits) return [{ sense, object: [] }, start];

    const read = object(context, start);
    if (!read?.[0].every((part) => fits(kindsOf(part))) || !isAt(context, read[1], sense.tail)) continue;
    const several = read[0].length > 1 || read[0][0].plural;
    if (read[0].length > 1 && /^(in|on|at)$/.test(sense.words[0]) && sense.role === "place") return undefined;
    if (!several && /between|among/.test(sense.words.join())) return undefined;
    const parts = sense.role === "place" || sense.role === "path" ? read[0].map(located) : read[0];
    return [{ sense, object: parts }, read[1] + sense.tail.length];
  }
  return undefined;
}

function adjuncts(context: Context, start: number, verb?: Link): readonly [Link[], number] {
  const links: Link[] = [];
  let at = start;
  for (let read = link(context, at, undefined, verb); read; read = link(context, at, undefined, verb)) {
    links.push(read[0]);
    at = read[1];
  }
  return [links, at];
}

function isPlain([part, ...others]: readonly Phrase[]): boolean {
  const unmodified = part.adjectives.length + part.attributes.length + part.of.length + others.length === 0;
  return unmodified && /^(a|the|own)$/.test(part.determiner);
}

function predicate(context: Context, at: number, subject: readonly Phrase[]): Read<Predicate> {
  const plural = subject.length > 1 || subject[0].plural;
  const collective = subject[0].noun.kinds.has("group") || has(subject[0], "couple");
  for (const sense of lookUp(context, at, VERBS)) {
    // Agreement tells "a bus stops" from "a bus stop".
    if (sense.plural === !plural && !collective) continue;
    if (!subject.every((part) => sense.host(kindsOf(part)))) continue;
    const start = at + sense.words.length;
    const fits = sense.object;
    const read: Read<Phrase[]> = fits ? object(context, start) : [[], start];
    if (!read?.[0].every((part) => fits?.(kindsOf(part)))) continue;
    if (fits && ![sense.de, sense.fr, sense.hi].every((text) => text.includes("{")) && !isPlain(read[0])) continue;

    const verb = { sense, object: read[0] };
    const [links, next] = adjuncts(context, read[1], verb);
    const alone = !fits && links.length === 0 && sense.role === "moves" && has(subject[0], "person");
    if (alone || (sense.role === "rests" && !links.some((adjunct) => adjunct.sense.role === "place"))) continue;
    return [{ ...verb, adjuncts: links }, next];
  }
  return undefined;
}

/** The noun that some links end on, and those that it is nested in. */
function lastNouns(links: readonly Link[]): Phrase[] {
  const last = links.at(-1)?.object.at(-1);
  return last ? [last, ...lastNouns(last.attributes)] : [];
}

/** Whether a participle may belong to a noun after the subject, as in "a man next to a dog eating". */
function isContested(context: Context, at: number, { subject, adjuncts, predicates }: Sentence): boolean {
  const last = predicates.at(-1);
  const rivals = lastNouns(last ? [last, ...last.adjuncts] : [...(subject.at(-1)?.attributes ?? []), ...adjuncts]);
  const yields = last !== undefined || !["being", "vehicle", "vessel", "food"].some((kind) => has(subject[0], kind));
  return rivals.some(
    (rival) =>
      (yields || has(rival, "being")) && lookUp(context, at, VERBS).some((sense) => sense.host(kindsOf(rival))),
  );
}

/** Flat lists of places read badly when they are long, have two paths, or repeat a preposition. */
function areClumsy(links: readonly Link[]): boolean {
  return (
    links.length > 3 ||
    links.filter(({ sense }) => sense.role === "path").length > 1 ||
    new Set(links.map(({ sense }) => sense.fr + sense.hi)).size < links.length
  );
}

/** The tree of a simple caption, or nothing unless every word has its place in it. */
export function parse(english: string): Sentence | undefined {
  const text = english
    .toLowerCase()
    .replace(/[\s.]+$/, "")
    .replaceAll("-", " ")
    .replaceAll(",", " , ")
    .replace(/\s+/g, " ")
    .trim()
    .replace(/^(there (is|are)|there's|this is) /, "");
  const context: Context = { text, words: text.split(" "), objects: new Map() };
  if (!context.words.every((word) => VOCABULARY.has(word))) return undefined;
  const subject = list(context, 0);
  if (!subject) return undefined;
  context.subject = subject[0];
  context.objects.clear();

  const [before, start] = adjuncts(context, subject[1]);
  const predicates: Predicate[] = [];
  const sentence = { subject: subject[0], adjuncts: before, predicates };
  let at = start;
  while (at < context.words.length) {
    const joint = skip(context, skip(context, at, /^,$/), /^(and|while|that|who)$/);
    const verb = skip(context, joint, /^(is|are)$/);
    const bound = /^(and|while|is|are)$/.test(context.words[skip(context, at, /^,$/)]);
    if (!bound && isContested(context, verb, sentence)) return undefined;

    const read = predicate(context, verb, subject[0]);
    if (read) predicates.push(read[0]);
    // "A cat is on a bed" is translated as "a cat on a bed".
    const copular = !read && verb > joint && predicates.length === 0;
    const [places, next] = copular ? adjuncts(context, verb) : [[], at];
    if (!read && places.length === 0) return undefined;
    before.push(...places);
    at = read?.[1] ?? next;
  }
  const clumsy = [sentence, ...predicates].some((part) => areClumsy(part.adjuncts));
  return clumsy || predicates.length > 2 ? undefined : sentence;
}
