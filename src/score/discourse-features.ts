import { lexicon } from "../text/scene/lexicon.js";
import { tagWords } from "../text/scene/tagger.js";
import { tokensOf } from "../text/scene/tokens.js";
import { fold } from "../text/words.js";

const LONG_WORD = 6;
/** Alone, these state a fact, which marks a Story. "A dog is running" only describes, as "a dog running" does. */
const PRESENT = new Set(["is", "are"]);

/**
 * The same tokens for a caption as people write it and as Clue spells it, which is with spaces around hyphens and before
 * "n't", and mostly with "#" for a number. A final stop goes, since in Clue it only tells where a caption came from.
 */
export function plainTokens(text: string): string[] {
  const plain = fold(text)
    .replaceAll(" n't", "n't")
    .replaceAll("-", " ")
    .replace(/#|\d+(?:[.,:]\d+)*/g, " 0 ");
  const tokens = tokensOf(plain);
  while (tokens.at(-1) === "." || tokens.at(-1) === ",") tokens.pop();
  return tokens;
}

/** Words, lemmas, the ends of long words, word classes, the length, and how many words everyday captions do not use. */
export function featuresOf(text: string): string[] {
  const known = lexicon();
  const words = tagWords(plainTokens(text), known).filter(
    (word, at, all) => !(PRESENT.has(word.text) && all[at + 1]?.text.endsWith("ing")),
  );
  const unusual = words.filter((word) => !known.words.has(word.text));
  return [
    ...new Set([
      ...words.flatMap(({ text: word, lemma, tag }) => [
        `word:${word}`,
        `lemma:${lemma}`,
        `class:${(tag === "noun" || tag === "plural") && known.animate.has(lemma) ? "animate" : tag}`,
        ...(word.length >= LONG_WORD ? [`start:${word.slice(0, 4)}`, `end:${word.slice(-3)}`] : []),
      ]),
      ...unusual.map(({ tag }) => `unusual:${tag}`),
      `unusual:${Math.min(unusual.length, 3)}`,
      `length:${Math.min(Math.floor(words.length / 3), 8)}`,
    ]),
  ];
}
