import { french } from "./french.js";
import { german } from "./german.js";
import { hindi } from "./hindi.js";
import type { Translations } from "./lexicon.js";
import { parse } from "./parse.js";

/** A simple English caption in German, French and Hindi, or nothing unless its every word and its structure are known. */
export function translate(english: string): Translations | undefined {
  const sentence = parse(english);
  return sentence && { de: german(sentence), fr: french(sentence), hi: hindi(sentence) };
}
