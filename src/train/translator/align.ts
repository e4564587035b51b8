// Finds which English word each word of a translation stands for, and counts a lexicon's tables from that.
import { isLiteral, NAME, type Word, withStopsOutside } from "../../models/translator/english.js";
import {
  areAkin,
  classesOf,
  END,
  type Glossary,
  JOINT,
  neighboursOf,
  type Option,
  sharedStart,
  spelledAfter,
  stemsOf,
  type Tables,
} from "../../models/translator/lexicon.js";
import { tally } from "../../text/vocabulary.js";

export interface Pair {
  readonly words: readonly Word[];
  readonly tokens: readonly string[];
}

export type Link = Pick<Option, "slot" | "form">;

export interface Aligned {
  readonly words: readonly Word[];
  readonly links: readonly Link[];
}

const LETTERS = String.raw`[\p{L}\p{N}\p{M}]+`;
const TOKEN = new RegExp(
  String.raw`\{name\}|"[^"]*"|(?:\p{Lu}\.){2,}|[$€£]?${LETTERS}(?:(?:[.&]|(?<=\d)[,:](?=\d))${LETTERS})*[-'%#+]*|\S`,
  "gu",
);

/** A hyphen or an apostrophe ends its token. */
export function tokensOf(text: string): string[] {
  return withStopsOutside(text.replace(/(?<=\p{L})’/gu, "'")).match(TOKEN) ?? [];
}

function joined(tokens: readonly string[]): string {
  const text = tokens
    .map((token, at) => (at ? spelledAfter(tokens[at - 1], token) : token.replace(JOINT, "")))
    .join("");
  return tokens.at(-1)?.endsWith(JOINT) ? text + JOINT : text;
}

const stemOf = (token: string): string => token.toLowerCase().slice(0, 5);

/** What each word may look like in the translation: one of the glossary's entries, or itself. */
function entriesOf(words: readonly Word[], glossary: Glossary): string[][][] {
  return words.map(({ key, text }) => {
    const borrowed = glossary.has(key) ? [] : stemsOf(glossary, key, true).map((s) => s.before + s.word + s.after);
    return [...(glossary.get(key) ?? []).map(([form]) => form), ...borrowed, key === NAME ? NAME : text].map(tokensOf);
  });
}

/** Takes "Holztisch" apart where "Tisch" is among the `heads`. */
function compoundParts(token: string, heads: readonly string[]): string[] {
  if (!/^\p{L}{6,}[-‿]?$/u.test(token) || heads.some((head) => areAkin(head, token))) return [token];
  for (let cut = 3; cut <= token.length - 3; cut++) {
    const rest = token.slice(cut);
    const head = heads.find((each) => each.length > 2 && areAkin(each, rest) && rest.startsWith(each.slice(1, -1), 1));
    if (head) return [...compoundParts(token.slice(0, cut) + JOINT, heads), head[0] + rest.slice(1)];
  }
  return [token];
}

/** The pairs with compounds split, and with no capital that is owed only to the start of the sentence. */
function prepared(pairs: readonly Pair[], glossary: Glossary): Pair[] {
  const listed = [...glossary.values()].flatMap((forms) => forms.flatMap(([form]) => tokensOf(form)));
  const inner = [...listed, ...pairs.flatMap(({ tokens }) => (tokens.at(-1)?.length === 1 ? tokens.slice(1) : []))];
  const [whole, starts] = [tally(inner), tally(inner.map((token) => token.slice(0, 4)))];
  const capitalNouns = 3 * listed.filter((token) => /^\p{Lu}/u.test(token)).length > listed.length;
  const isSmall = (counts: Map<string, number>, text: string): number =>
    (counts.get(text.toLowerCase()) ?? 0) - (counts.get(text) ?? 0);
  return pairs.map(({ words, tokens }) => {
    const heads = entriesOf(words, glossary).flatMap((entries) => entries.filter(({ length }) => length === 1).flat());
    const [first, ...rest] = tokens.flatMap((token) => compoundParts(token, heads));
    const [bare, isName] = [first.replace(/[-‿]$/, ""), words.some(({ text }) => text === first)];
    // With no other sign, only a German noun keeps its capital, and an adjective would stand before one.
    const guess = !isName && (!capitalNouns || (bare === first && /^\p{Lu}/u.test(rest[0] ?? ""))) ? 1 : 0;
    const evidence = isSmall(whole, bare) || guess || isSmall(starts, bare.slice(0, 4));
    const small = /^\p{Lu}[^\p{Lu}]*$/u.test(first) && evidence > 0;
    return { words, tokens: [small ? first.toLowerCase() : first, ...rest] };
  });
}

/** Dice's coefficient of an English word and a token: how much they keep to the same pairs. */
function association(pairs: readonly Pair[]): (key: string, token: string) => number {
  const sets = pairs.map(({ words, tokens }) =>
    [words.map(({ key }) => key), tokens.map(stemOf)].map((x) => [...new Set(x)]),
  );
  const [english, foreign] = [0, 1].map((side) => tally(sets.flatMap((set) => set[side])));
  const both = tally(sets.flatMap(([keys, stems]) => keys.flatMap((key) => stems.map((stem) => `${key} ${stem}`))));
  return (key, token) =>
    (2 * (both.get(`${key} ${stemOf(token)}`) ?? 0)) /
    ((english.get(key) ?? 0) + (foreign.get(stemOf(token)) ?? 0) + 2);
}

/** A link needs this much association, after its distance from the links around it is paid for. */
const LEAST_SCORE = 0.08;
const DISTANCE_COST = 0.03;

/** How far a slot is from those of the nearest linked tokens on either side of `at`. */
function distance(slots: readonly number[], at: number, slot: number, last: number): number {
  const around = [slots.slice(0, at).findLast(Boolean) ?? 0, slots.slice(at + 1).find(Boolean) ?? last + 1];
  const gaps = around.map((other) => Math.abs(other - slot));
  return Math.min(...gaps) + 0.2 * Math.max(...gaps) - 1;
}

/** Competitive linking (Melamed, 2000): the surest link first. It gives each token's slot, or 0. */
function linked({ words, tokens }: Pair, glossary: Glossary, dice: ReturnType<typeof association>): number[] {
  const slots = tokens.map(() => 0);
  let links = entriesOf(words, glossary).flatMap((entries, index) =>
    tokens.flatMap((token, at) => {
      const word = words[index];
      const same = (one: string, other = ""): boolean => (isLiteral(word) ? one === other : areAkin(one, other));
      const matches = entries.filter((entry) => entry.every((part, i) => same(part, tokens[at + i])));
      const length = Math.max(0, ...matches.map((entry) => entry.length));
      if (length === 0 && (isLiteral(word) || /^["{]/.test(token))) return [];
      if (length === 0 && /^\p{P}$/u.test(word.key) !== /^\p{P}$/u.test(token)) return [];
      const score = dice(word.key, token) + (length ? 0.4 + 0.3 * length : 0);
      // A word that comes twice waits until its neighbours are linked.
      const waits = words.some((other) => other !== word && other.key === word.key) || token.length < 4;
      return [{ slot: index + 1, at, length: length || 1, score, delay: waits && length < 2 ? 0.4 : 0 }];
    }),
  );
  for (;;) {
    links = links.filter(
      ({ slot, at, length, score }) =>
        score > LEAST_SCORE && !slots.includes(slot) && !slots.slice(at, at + length).some(Boolean),
    );
    const worths = links.map(({ slot, at, score, delay }) => {
      const worth = score - DISTANCE_COST * distance(slots, at, slot, words.length) * (delay ? 3 : 1);
      return worth > LEAST_SCORE ? worth - delay : -Infinity;
    });
    const most = Math.max(...worths);
    if (most === -Infinity) return slots;
    const { slot, at, length } = links[worths.indexOf(most)];
    slots.fill(slot, at, at + length);
  }
}

/** A short token that is left unlinked in one of this many pairs is a function word. */
const FREE_ONE_IN = 800;

export function align(all: readonly Pair[], glossary: Glossary): Aligned[] {
  const pairs = prepared(all, glossary);
  const dice = association(pairs);
  const found = pairs.map((pair) => linked(pair, glossary, dice));
  const unlinked = tally(pairs.flatMap(({ tokens }, index) => tokens.filter((_, at) => !found[index][at])));
  const isFree = (token: string): boolean => (unlinked.get(token) ?? 0) >= Math.max(2, pairs.length / FREE_ONE_IN);
  return pairs.map(({ words, tokens }, index) => {
    const slots = found[index];
    // Any other token goes to the likeliest word nearby, even if that has one already.
    for (const [at, token] of tokens.entries()) {
      if (slots[at] || isFree(token)) continue;
      const worths = words.map((word, i) => {
        const unused = !slots.includes(i + 1) && word.key.length > 2 ? 0.2 : 0;
        const barred = isLiteral(word) || /^\p{P}$/u.test(word.key) ? 9 : 0;
        return dice(word.key, token) + unused - barred - 2 * DISTANCE_COST * distance(slots, at, i + 1, words.length);
      });
      slots[at] = worths.indexOf(Math.max(...worths)) + 1;
    }
    const starts = [...tokens.keys()].filter((at) => !slots[at] || slots[at] !== slots[at - 1]);
    const links = starts.map((at, i) => ({ slot: slots[at], form: joined(tokens.slice(at, starts[i + 1])) }));
    return { words, links: [...links, { slot: 0, form: END }] };
  });
}

type Counts = Map<string, Map<string, number>>;

function count(counts: Counts, key: string, item: string): void {
  const own = counts.get(key) ?? new Map<string, number>();
  counts.set(key, own.set(item, (own.get(item) ?? 0) + 1));
}

const totalOf = (counts?: Map<string, number>): number => [...(counts?.values() ?? [])].reduce((a, b) => a + b, 0);

/** A kind of stem has rules of its own if this many words show them, and keeps those that this share of them follow. */
const [LEAST_STEMS, LEAST_SHARE, LONGEST_ENDING] = [8, 0.03, 4];

function rulesOf(forms: Counts, glossary: Glossary): Tables["rules"] {
  const swaps: Counts = new Map();
  const stems: string[] = [];
  for (const key of new Set([...forms.keys(), ...glossary.keys()])) {
    for (const borrowed of [false, true]) {
      const listed = borrowed ? (glossary.get(key) ?? []).map(([form]) => form) : [];
      const known = new Set([...(forms.get(key)?.keys() ?? []), ...listed].filter(Boolean));
      for (const { before, word, after, kinds } of known.size > 0 ? stemsOf(glossary, key, borrowed) : []) {
        stems.push(...kinds);
        for (const form of known) {
          if (!form.startsWith(before) || !form.endsWith(after)) continue;
          const other = form.slice(before.length, form.length - after.length);
          const shared = sharedStart(word, other);
          const swap = [word.slice(shared), other.slice(shared)];
          if (shared < 2 || other.includes(" ") || swap.some(({ length }) => length > LONGEST_ENDING)) continue;
          for (const kind of kinds) count(swaps, kind, swap.join(" "));
        }
      }
    }
  }
  return [...tally(stems)]
    .filter(([, total]) => total >= LEAST_STEMS)
    .map(([kind, total]) => [
      kind,
      [...(swaps.get(kind) ?? [])]
        .filter(([, times]) => times >= Math.max(2, LEAST_SHARE * total))
        .sort((a, b) => b[1] - a[1])
        .map(([swap, times]) => [...(swap.split(" ") as [string, string]), Number((times / total).toFixed(2))]),
    ]);
}

/** Two classes clash if chance would put them together this often, and the pairs do so less than this share of that. */
const [LEAST_EXPECTED, MOST_SHARE] = [3, 0.06];

function clashesOf(aligned: readonly Aligned[], glossary: Glossary): Tables["clashes"] {
  const genders = new Map([...glossary.values()].flat().filter(([, gender]) => gender));
  const classes = ({ form }: Link, side: "first" | "last"): string[] =>
    classesOf({ form, gender: genders.get(form) ?? "" }, side);
  const neighbours = aligned.flatMap(({ links }) =>
    links.slice(1).map((link, at) => [classes(links[at], "last"), classes(link, "first")]),
  );
  const [befores, afters] = [0, 1].map((side) => [...tally(neighbours.flatMap((pair) => pair[side]))]);
  const together = tally(neighbours.flatMap(([before, after]) => before.flatMap((a) => after.map((b) => `${a} ${b}`))));
  const all = befores.map(([before, times]): Tables["clashes"][number] => [
    before,
    afters.flatMap(([after, others]): [string, number][] => {
      const expected = (times * others) / neighbours.length;
      const found = expected < LEAST_EXPECTED ? Infinity : (together.get(`${before} ${after}`) ?? 0);
      return found > MOST_SHARE * expected ? [] : [[after, Number(Math.log((found + 0.5) / expected).toFixed(1))]];
    }),
  ]);
  return all.filter(([, after]) => after.length > 0);
}

/** The rules, free words and clashes are those of `whole`, where it is given. */
export function tablesOf(aligned: readonly Aligned[], glossary: Glossary, whole?: Tables): Tables {
  const [forms, beside]: Counts[] = [new Map(), new Map()];
  for (const { words, links } of aligned) {
    for (const [at, word] of words.entries()) {
      const own = links.filter(({ slot }) => slot === at + 1).map(({ form }) => form);
      for (const form of isLiteral(word) ? [] : own.length > 0 ? own : [""]) {
        count(forms, word.key, form);
        for (const neighbour of neighboursOf(words, at)) count(beside, `${word.key} ${neighbour}`, form);
      }
    }
  }
  const callers: Counts = new Map();
  for (const [place, counts] of beside) {
    const [key, neighbour] = place.split(" ");
    const [all, here] = [forms.get(key) as Map<string, number>, totalOf(counts)];
    for (const [form, times] of counts) {
      if (2 * times >= here && 2 * (all.get(form) ?? 0) <= totalOf(all)) count(callers, `${key} ${form}`, neighbour);
    }
  }
  return {
    glossary: [...glossary],
    seen: [...forms].map(([key, counts]) => [
      key,
      [...counts]
        .sort((a, b) => b[1] - a[1])
        .map(([form, times]) => [form, times, [...(callers.get(`${key} ${form}`)?.keys() ?? [])]]),
    ]),
    clashes: whole?.clashes ?? clashesOf(aligned, glossary),
    rules: whole?.rules ?? rulesOf(forms, glossary),
    free: whole?.free ?? [...new Set(aligned.flatMap(({ links }) => links.filter((l) => !l.slot).map((l) => l.form)))],
  };
}
