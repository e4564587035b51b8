import { NO_CONTROLS, type Request } from "../controls/request.js";
import type { Random } from "../core/random.js";
import { LANGUAGES, type Lang } from "../languages/index.js";
import { bare, countChars, countWords, levelOf, levelRange, repeatedFourGrams } from "../text/words.js";
import { fusions } from "./fusion.js";
import { contentWords, lengthened, sentencesOf, shortenings } from "./variations.js";

/** A text to learn, and controls that are true of it. */
export interface Sequence {
  readonly request: Request;
  readonly text: string;
  /** The request's skeleton is the text's own, so the model also learns to predict it. */
  readonly planned?: boolean;
  /** A worse text for the same request, which the model learns to rank below `text`. */
  readonly draft?: string;
}

/** Lemmas to slip into a skeleton, which teach the model to drop what the image contradicts. */
const INTRUDERS =
  "dog cat horse man woman child car train boat pizza cake bench tree beach kitchen snow table ride eat fly".split(" ");

/** Captions, the one that agrees most with the others first. */
export function byConsensus(captions: readonly string[]): string[] {
  const grams = captions.map((caption) => {
    const words = caption.toLowerCase().match(/\p{L}+/gu) ?? [];
    const pairs = words.slice(1).map((word, i) => `${words[i]} ${word}`);
    return { content: new Set(contentWords(caption)), pairs: new Set(pairs) };
  });
  const overlap = (a: Set<string>, b: Set<string>): number =>
    [...a].filter((it) => b.has(it)).length / Math.sqrt(a.size * b.size || 1);
  const agreement = grams.map((own) =>
    grams.reduce(
      (total, other) =>
        total + (other === own ? 0 : overlap(own.content, other.content) + overlap(own.pairs, other.pairs)),
      0,
    ),
  );
  return [...captions.keys()].sort((a, b) => agreement[b] - agreement[a]).map((index) => captions[index]);
}

export function exactLength(text: string): Partial<Request> {
  return { words: { min: countWords(text), max: countWords(text) } };
}

/** One of the ways to ask for a text's length. `tight` is the share of character limits that leave no room to spare. */
export function anyLength(text: string, random: Random, tight: number = 0.5): Partial<Request> {
  const count = countWords(text);
  const draw = random.next();
  if (draw < 0.58) return exactLength(text);
  if (draw < 0.7 && count <= levelRange(levelOf(count)).max) return { words: levelRange(levelOf(count)) };
  if (draw < 0.76)
    return { words: { min: Math.max(1, count - random.integer(0, 4)), max: count + random.integer(0, 6) } };
  return { maxChars: countChars(text) + random.integer(0, random.chance(tight) ? 8 : 200) };
}

/** A word or two of the text, preferring those that its siblings lack: the model would not have said them anyway. */
export function mentionsOf(text: string, siblings: readonly string[], random: Random, lang: Lang = "en"): string[] {
  const words = text.split(" ").map((word) => word.replace(/^[^\p{L}\p{N}]+|[^\p{L}\p{N}\p{M}]+$/gu, ""));
  const isContent = (word: string = ""): boolean => word.length > 2 && !LANGUAGES[lang].dangles(word.toLowerCase());
  const common = new Set(siblings.filter((other) => other !== text).flatMap(contentWords));
  const places = [...words.keys()].filter((i) => isContent(words[i]));
  const rare = places.filter((i) => !common.has(contentWords(words[i])[0]));
  const phrases = Array.from({ length: places.length > 0 ? random.pick([1, 1, 1, 2, 2, 3]) : 0 }, () => {
    const i = random.pick(rare.length > 0 && random.chance(0.6) ? rare : places);
    const pair = `${words[i]} ${words[i + 1]}`;
    const phrase = isContent(words[i + 1]) && text.includes(pair) && random.chance(0.25) ? pair : words[i];
    return i === 0 && lang !== "de" ? phrase.toLowerCase() : phrase;
  });
  return [...new Set(phrases)];
}

/** A skeleton as a person might edit it: some lemmas left out, and now and then one that does not belong. */
export function edited(skeleton: readonly string[], described: readonly string[], random: Random): string[] {
  const kept = skeleton.filter(() => random.chance(0.8));
  const intruder = random.pick(INTRUDERS);
  const absent = !described.some((text) => text.toLowerCase().includes(intruder.slice(0, 3)));
  return absent && random.chance(0.2) ? kept.toSpliced(random.integer(0, kept.length), 0, intruder) : kept;
}

export function sequence(text: string, ...controls: Partial<Request>[]): Sequence {
  return { request: Object.assign({}, NO_CONTROLS, ...controls), text };
}

/** Sequences at lengths that people seldom write. They always come with a length, so they never shape a plain caption. */
export function lengthSequences(sentences: readonly string[], lengthens: boolean, random: Random): Sequence[] {
  const made = [
    ...sentences.flatMap(shortenings),
    ...(lengthens ? sentences.map((text) => lengthened(text, sentences, random)) : []),
  ];
  const between = (min: number, max: number, share: number): Sequence[] => {
    const texts = made.filter((text) => countWords(text) >= min && countWords(text) <= max);
    if (texts.length === 0 || !random.chance(share)) return [];
    const text = random.pick(texts);
    const asked = min >= 5 && random.chance(0.35) ? anyLength(text, random, 1) : exactLength(text);
    // A generous limit must not come to mean "fill it".
    const loose = max > 10 && (!asked.words || asked.words.min <= 10);
    return [
      sequence(text, loose ? exactLength(text) : asked, {
        mention: random.chance(0.12) ? mentionsOf(text, [], random) : [],
      }),
    ];
  };
  return [...between(2, 4, 0.3), ...between(5, 7, 0.9), ...between(15, 30, 0.85)];
}

const EXTENDED_A_VISIT = 2;

/** A length that leaves no doubt that the text is long. A loose one would teach the model to fill any limit. */
function tightLength(text: string, random: Random): Partial<Request> {
  const count = countWords(text);
  const level = levelRange(levelOf(count));
  const draw = random.next();
  if (draw < 0.42 && count <= level.max && count >= 15) return { words: level };
  if (draw > 0.93) return { maxChars: countChars(text) + random.integer(0, 8) };
  return exactLength(text);
}

function someMentions(text: string, random: Random): Partial<Request> {
  return { mention: random.chance(0.12) ? mentionsOf(text, [], random) : [] };
}

export function repeatsItself(text: string): boolean {
  return repeatedFourGrams(text.split(" ").map(bare)) > 0;
}

/** A paragraph, or its first sentences. One of under twenty words is made of its shortest ones. */
export function paragraphSequence(sentences: readonly string[], random: Random): Sequence {
  if (random.chance(0.15)) return sequence(sentences.join(" "), { paragraph: true });
  if (random.chance(0.15)) {
    const shortest = (texts: readonly string[]): string => texts.toSorted((a, b) => countWords(a) - countWords(b))[0];
    const text = `${shortest([sentences[0], ...shortenings(sentences[0])])} ${shortest(sentences.slice(1))}`;
    const words = random.chance(0.6) ? { words: levelRange(levelOf(countWords(text))) } : exactLength(text);
    return sequence(text, { paragraph: true }, words);
  }
  const count = random.chance(0.55) ? sentences.length : random.integer(2, sentences.length);
  const text = sentences.slice(0, count).join(" ");
  const length = random.chance(0.85) ? tightLength(text, random) : anyLength(text, random, 0.8);
  return sequence(text, { paragraph: true }, someMentions(text, random), length);
}

/** Long sentences with the details of an English paragraph: the longest, and sometimes a shorter one. */
export function fusedSequences(paragraph: readonly string[], caption: string | undefined, random: Random): Sequence[] {
  const texts = fusions(paragraph, caption, random).filter((text) => countWords(text) >= 15 && !repeatsItself(text));
  const chosen = texts.length > 0 ? [texts.at(-1) as string] : [];
  const shorter = texts.slice(0, -1).filter((text) => countWords(text) < 25);
  if (shorter.length > 0 && random.chance(0.35)) chosen.push(random.pick(shorter));
  return chosen.map((text) => sequence(text, someMentions(text, random), tightLength(text, random)));
}

/** The few of an image's extended texts that one visit takes. */
export function someExtended<T>(all: readonly T[], random: Random): T[] {
  return random.shuffled(all).slice(0, EXTENDED_A_VISIT);
}

/** A caption that may be wrong always comes with its length, so it never shapes a plain one. It is scored with no `random`. */
export function extendedSequence(text: string, random?: Random): Sequence {
  const paragraph = sentencesOf(text).length > 1;
  return sequence(text, { paragraph }, random ? tightLength(text, random) : exactLength(text));
}
