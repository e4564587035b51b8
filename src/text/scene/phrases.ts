import { NUMBERS, wordSet } from "./function-words.js";
import type { SceneObject } from "./graph.js";
import type { Word } from "./tagger.js";

export interface NounPhrase extends Omit<SceneObject, "actions"> {
  readonly tag: "phrase";
  readonly determiner?: string;
}

/** A noun phrase, or a word outside any. */
export type Chunk = NounPhrase | Word;

const QUANTITIES = wordSet(`lot couple bunch number variety assortment pair handful dozen series array kind type sort
  bit ton plenty multitude`);
/** Tagged as nouns at times, but never part of a thing's name. */
const QUALITIES = wordSet(`red orange yellow green blue purple pink brown black white gray grey silver gold tan beige
  metal plastic wood brick stone concrete leather steel male female giant adult`);

const isNoun = (word?: Word): boolean => word?.tag === "noun" || word?.tag === "plural";
const isParticiple = (word?: Word): boolean => word?.tag === "verb-ing" || word?.tag === "verb-ed";
const isQuality = (word?: Word): boolean => word?.tag === "adjective" || QUALITIES.has(word?.text ?? "");
const isDeterminer = (word?: Word): boolean => word?.tag === "a" || word?.tag === "the";
const isJoiner = (word?: Word): boolean => word?.tag === "and" || word?.tag === "comma";

/** Whether the word at `at` carries on the noun phrase that began at `start`. */
function continues(words: readonly Word[], start: number, at: number): boolean {
  const [before, word, after]: (Word | undefined)[] = [words[at - 1], words[at], words[at + 1]];
  const headed = at > start && isNoun(before) && !isQuality(before);
  if (isNoun(word)) return !(headed && before.tag === "plural" && QUALITIES.has(word.text));
  if (isDeterminer(word)) return at === start || isDeterminer(before);
  if (isJoiner(word)) return at > start && isQuality(before) && (isQuality(after) || after?.tag === "and");
  if (word.tag === "number" || word.tag === "adverb") return !headed && (at > start || word.tag === "number");
  const modifies = isNoun(after) || after?.tag === "adjective";
  if (word.tag === "adjective") return !headed || (modifies && before.tag === "noun");
  if (!isParticiple(word) || !modifies) return false;
  // "a snow covered slope", but not "a man riding horses".
  if (headed) return word.tag === "verb-ed" && before.tag === "noun" && word.lemma !== "have" && /ed$/.test(word.text);
  if (at > start) return true;
  const opens = !before || ["stop", "preposition", "'s", "verb-ing", "verb-s"].includes(before.tag);
  return opens || (word.tag === "verb-ed" && isJoiner(before));
}

function countOf({ text }: Word): number | undefined {
  const value = NUMBERS.includes(text) ? NUMBERS.indexOf(text) : Number(text.replaceAll(",", ""));
  return Number.isSafeInteger(value) ? value : undefined;
}

/** The noun phrase that these words make, if any. */
function phraseOf(words: readonly Word[]): NounPhrase | undefined {
  const determiner = words.findLast(isDeterminer)?.text;
  const head = words[words.length - 1];
  // After a determiner, the last word is the head whatever its tag: "on the left".
  if (!isNoun(head) && !(determiner && head.tag === "adjective")) return undefined;
  const before = words.slice(0, -1);
  const named = before.findLastIndex((word) => !isNoun(word) || isQuality(word)) + 1;
  const describes = (word: Word): boolean => isNoun(word) || isParticiple(word) || word.tag === "adjective";
  const number = before.find(({ tag }) => tag === "number");
  return {
    tag: "phrase",
    determiner,
    name: head.lemma,
    compound: before.slice(named).map(({ lemma }) => lemma),
    attributes: before
      .slice(0, named)
      .filter(describes)
      .map(({ text }) => text),
    plural: head.tag === "plural",
    count: number && countOf(number),
  };
}

/** Adds a phrase, into which a measure before it is folded: "a bunch of bananas" is about bananas. */
function append(chunks: Chunk[], phrase: NounPhrase): void {
  const [measure, link] = [chunks.at(-2), chunks.at(-1)];
  const partitive = link?.tag === "preposition" && link.text === "of";
  if (partitive && measure?.tag === "phrase" && QUANTITIES.has(measure.name) && measure.compound.length === 0) {
    chunks.splice(-2, 2, { ...phrase, quantity: measure.name });
  } else chunks.push(phrase);
}

/** "Metal", "black and silver" or "a brown color": after "is", these name no object. */
function describesOnly(words: readonly Word[]): boolean {
  if (words.at(-1)?.lemma === "color") return true;
  return words.every((word) => isQuality(word) || isJoiner(word) || word.tag === "adverb");
}

export function chunksOf(words: readonly Word[]): Chunk[] {
  const chunks: Chunk[] = [];
  for (let start = 0; start < words.length; ) {
    let end = start;
    while (end < words.length && continues(words, start, end)) end++;
    // "Some of the cows" and "one of the cows" are about cows.
    if (end === start + 1 && words[end]?.text === "of" && ["a", "the", "number"].includes(words[start].tag)) {
      start += 2;
      continue;
    }
    const run = words.slice(start, Math.max(end, start + 1));
    const length = isNoun(run.at(-1)) ? run.length : run.findLastIndex(isNoun) + 1 || run.length;
    const predicative = chunks.at(-1)?.tag === "be" && describesOnly(run);
    const phrase = predicative ? undefined : phraseOf(run.slice(0, length));
    if (phrase) append(chunks, phrase);
    for (const word of run.slice(phrase ? length : 0)) {
      if (word.tag === "adverb" || isDeterminer(word) || (predicative && word.lemma === "color")) continue;
      chunks.push(isNoun(word) ? { ...word, tag: "adjective" } : word);
    }
    start += run.length;
    if (predicative && words[start]?.text === "in" && words[start + 1]?.text === "color") start += 2;
  }
  return chunks;
}
