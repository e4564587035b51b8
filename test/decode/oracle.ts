// Judges captions from the contract's wording alone. It must import no code from src, or it would share its mistakes.
import fc from "fast-check";
import type { Controls } from "../../src/decode/controls.js";

/** Each row is one word in all the forms that `avoid` must cover. */
const FAMILIES = [
  ["dog", "dogs"],
  ["cat", "cats"],
  ["man", "men"],
  ["woman", "women"],
  ["person", "people"],
  ["child", "children"],
  ["bus", "buses"],
  ["table", "tables"],
  ["field", "fields"],
  ["run", "runs", "ran", "running"],
  ["sit", "sits", "sat", "sitting"],
  ["stand", "stands", "stood", "standing"],
  ["ride", "rides", "rode", "ridden", "riding"],
];
const GENDERED = "man men woman women boy boys girl girls lady ladies guy guys he she his her him male female".split(
  " ",
);
const DANGLING = "a an the with and or but of in on at to for from by is are was its their his while near".split(" ");

const MENTIONS = [
  ...["dog", "cat", "frisbee", "man", "red car", "car door", "hot dog", "running", "next to", "bye bye", "café"],
  ...["São Paulo", "Acme X-200", "St. Louis", "iPhone", "McDonald's", "東京", "🐕", "C++", "1984", "<image>"],
];
const AVOIDS = [
  ...FAMILIES.flat(),
  "a",
  "the",
  "in",
  "on",
  "white",
  "hot dog",
  "red car",
  "on the",
  "view",
  "São Paulo",
];
const PREFIXES = [
  "A",
  "A photo of",
  "Two dogs ",
  "In Zürich,",
  "Sunset.",
  "Alt text:",
  "The image shows",
  'A sign reads "',
];

function list(value: string | readonly string[] | undefined): readonly string[] {
  return typeof value === "string" ? [value] : (value ?? []);
}

function wordsOf(text: string): string[] {
  const pieces = text.toLowerCase().split(/\s+/);
  return pieces.map((piece) => piece.replace(/^[^\p{L}\p{N}]+|[^\p{L}\p{N}]+$/gu, "")).filter((piece) => piece !== "");
}

function literal(text: string): string {
  return text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
}

function has(text: string, pattern: string, flags = "iu"): boolean {
  return new RegExp(`(?<![\\p{L}\\p{N}])${pattern}(?![\\p{L}\\p{N}])`, flags).test(text.normalize("NFC"));
}

function anyForm(word: string): string {
  const forms = FAMILIES.find((family) => family.includes(word.toLowerCase())) ?? [word];
  return `(${forms.map(literal).join("|")})`;
}

/** Every way in which a caption breaks its controls or reads as broken. Empty for a good caption. */
export function violations(text: string, controls: Controls): string[] {
  const found: string[] = [];
  const check = (holds: boolean, problem: string): void => {
    if (!holds) found.push(problem);
  };
  const { level, maxChars = Infinity, prefix = "" } = controls;
  const mentions = list(controls.mention);
  const words = wordsOf(text);

  const [low, high = low] = String(controls.words ?? "1-Infinity")
    .split("-")
    .map(Number);
  check(words.length >= low && words.length <= high, `has ${words.length} words`);
  check(level === undefined || Math.floor(words.length / 10) + 1 === level, `${words.length} words is another level`);
  check([...text].length <= maxChars, `has ${[...text].length} characters`);
  check(text.startsWith(prefix), "lacks the prefix");
  for (const phrase of mentions) {
    const exact = phrase !== phrase.toLowerCase() && !has(prefix, literal(phrase));
    check(has(text, literal(phrase), exact ? "u" : "iu"), `lacks "${phrase}"`);
  }
  for (const phrase of list(controls.avoid))
    check(!has(text, phrase.split(" ").map(anyForm).join(" ")), `has "${phrase}"`);
  if (controls.neutral) for (const word of GENDERED) check(!has(text, word), `has the gendered "${word}"`);

  // The user's own text is theirs to punctuate and repeat.
  const blank = (rest: string, phrase: string): string => rest.replace(new RegExp(literal(phrase), "giu"), "Name");
  const generated = mentions.reduce(blank, text.slice(prefix.length));
  if (controls.paragraph) check(/[.!?]"? \S.*[.!?]"?$/.test(text), "is not several sentences");
  else check(!/[.!?]"? /.test(generated.replace(/^"/, "")), "is several sentences");
  check(!/[\p{Cc}\ufffd*#_`<>|[\]]| {2}|(^| )[-•]/u.test(generated), "has markup or broken characters");
  check(text === text.trim() && !/[,;:-]$/.test(text), "ends in the middle");
  check(!DANGLING.includes(words.at(-1) ?? ""), `ends on "${words.at(-1)}"`);
  check(!new RegExp(` (${DANGLING.join("|")})[.!?]`).test(generated), "has a sentence that ends on a function word");

  const own = [prefix, ...mentions].map((phrase) => wordsOf(phrase).join(" "));
  const grams = (size: number): string[] => words.slice(size - 1).map((_, i) => words.slice(i, i + size).join(" "));
  const excused = (gram: string): boolean => own.some((phrase) => phrase.includes(gram));
  for (const pair of grams(2)) check(!/^(\S+) \1$/.test(pair) || excused(pair), `stutters "${pair}"`);
  for (const [i, gram] of grams(3).entries()) check(grams(3).indexOf(gram) === i || excused(gram), `repeats "${gram}"`);
  const opening = /^((the|this) (image|picture|photo) (shows|depicts|features)|in (the|this) (image|picture|photo))\b/i;
  check(!opening.test(text) || opening.test(prefix), "opens by talking about the picture");
  return found;
}

/** Random combinations of the guaranteed controls. Some conflict, and `parseControls` refuses those. */
export function controlsArbitrary(mostWords = 40): fc.Arbitrary<Controls> {
  const sometimes = <T>(value: fc.Arbitrary<T>, oneIn: number): fc.Arbitrary<T | undefined> =>
    fc.oneof({ arbitrary: fc.constant(undefined), weight: oneIn - 1 }, { arbitrary: value, weight: 1 });
  const count = fc.integer({ min: 1, max: mostWords });
  const range = fc.tuple(count, fc.nat(9)).map(([min, more]) => `${min}-${min + more}`);
  return fc.record({
    words: sometimes(fc.oneof(count, fc.integer({ min: 1, max: 8 }), range), 2),
    level: sometimes(fc.integer({ min: 1, max: Math.ceil(mostWords / 10) }), 8),
    maxChars: sometimes(fc.integer({ min: 5, max: 5 * mostWords }), 3),
    paragraph: sometimes(fc.boolean(), 2),
    mention: sometimes(fc.uniqueArray(fc.constantFrom(...MENTIONS), { minLength: 1, maxLength: 3 }), 2),
    avoid: sometimes(fc.uniqueArray(fc.constantFrom(...AVOIDS), { minLength: 1, maxLength: 4 }), 2),
    neutral: sometimes(fc.boolean(), 2),
    prefix: sometimes(fc.constantFrom(...PREFIXES), 4),
  });
}
