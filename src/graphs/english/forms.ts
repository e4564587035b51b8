import { inflectionsOf } from "../../text/inflections.js";
import type { Tag } from "../../text/scene/function-words.js";
import { lexicon } from "../../text/scene/lexicon.js";
import { guessReadings, type Reading } from "../../text/scene/tagger.js";

const found = new Map<string, string[]>();

export function readingsOf(word: string): readonly Reading[] {
  return lexicon().words.get(word) ?? guessReadings(word);
}

/** How likely the word is to have one of these tags, against its others. */
export function weightAs(word: string, ...tags: Tag[]): number {
  return readingsOf(word).reduce((sum, [tag, weight]) => sum + (tags.includes(tag) ? weight : 0), 0);
}

/** The forms that spelling allows a lemma, narrowed to those that people have written with this tag. */
export function attestedForms(lemma: string, tag: Tag): readonly string[] {
  const key = `${lemma} ${tag}`;
  let forms = found.get(key);
  if (!forms) {
    const { words } = lexicon();
    forms = inflectionsOf(lemma).filter((form) =>
      words.get(form)?.some(([read, , base = form]) => read === tag && base === lemma),
    );
    // "skiing" before "skying".
    forms.sort((a, b) => Number(b.startsWith(lemma)) - Number(a.startsWith(lemma)));
    found.set(key, forms);
  }
  return forms;
}

/** The regular plural of a noun, which is also a verb's third person. */
export function withS(word: string): string {
  if (/(s|x|z|sh|ch)$/.test(word)) return `${word}es`;
  return /[^aeiou]y$/.test(word) ? `${word.slice(0, -1)}ies` : `${word}s`;
}

/** "a" or "an", by the sound that the next word starts with. */
export function indefiniteArticle(next: string): string {
  if (/^[A-Z]{2}/.test(next)) return /^[AEFHILMNORSX]/.test(next) ? "an" : "a";
  if (/^(hour|honest|hono|heir|8|1[18]\b|x-)/.test(next)) return "an";
  if (/^(uni(?![mn]|de)|u[bkrst][aeiou]|u-|eu|ewe|one\b|once)/.test(next)) return "a";
  return /^[aeiou]/i.test(next) ? "an" : "a";
}
