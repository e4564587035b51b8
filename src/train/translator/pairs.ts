// A language's training file: English captions with their translations, and a glossary, in one table.
import { CutlineError } from "../../core/errors.js";
import { splitName } from "../../datasets/splits.js";
import { dataError, nameKey, place } from "../../io/row.js";
import { readRows } from "../../io/sheet.js";
import { languageName } from "../../languages/tags.js";
import { NAME } from "../../models/translator/english.js";
import type { Glossary } from "../../models/translator/lexicon.js";
import { fold } from "../../text/words.js";
import { tidy } from "../examples.js";

const MOST_CHARS = 1000;

export interface Translated {
  readonly place: string;
  readonly english: string;
  readonly text: string;
  readonly split?: string;
}

export interface Pairs {
  readonly lang: string;
  readonly captions: readonly Translated[];
  readonly glossary: Glossary;
}

const isEnglish = (name: string): boolean => nameKey(name) === "en";
const isForeign = (name: string): boolean => /^[a-z]{2,3}(-|$)/i.test(name) && !isEnglish(name) && !!languageName(name);

/** A row whose English is a single word with no full stop belongs to the glossary. */
export async function readPairs(path: string): Promise<Pairs> {
  const rule = {
    expected: 'a column "en" and one named by a language tag, such as "pt"',
    matches: (names: readonly string[]): boolean => names.some(isEnglish) && names.some(isForeign),
  };
  const [captions, glossary] = [[] as Translated[], new Map<string, [string, string][]>()];
  let lang: string | undefined;
  for await (const { line, fields, error } of readRows(path, rule)) {
    if (error) throw error;
    const names = [...fields.keys()];
    const foreign = names.filter((name) => name === lang || isForeign(name));
    lang ??= foreign[0];
    if (!lang || foreign.some((name) => name !== lang))
      throw dataError(path, line, `expected one language beside "en", but found ${foreign.join(", ") || "none"}`);
    const [english, text, gender, split] = ["en", lang, "gender", "split"].map((column) =>
      tidy(String(fields.get(names.find((name) => nameKey(name) === nameKey(column)) ?? "") ?? "")),
    );
    if (!english || !text) throw dataError(path, line, `it has no text in "${english ? lang : "en"}"`);
    if (english.length > MOST_CHARS || text.length > MOST_CHARS)
      throw dataError(path, line, `a text is over ${MOST_CHARS} characters`);
    if (english.includes(NAME) !== text.includes(NAME)) throw dataError(path, line, `only one side has ${NAME}`);
    if (/ |\.$/.test(english)) captions.push({ place: place(path, line), english, text, split: splitName(split) });
    else
      glossary.set(fold(english), [...(glossary.get(fold(english)) ?? []), [text.replaceAll("’", "'"), fold(gender)]]);
  }
  if (!lang || captions.length === 0) throw new CutlineError("invalid_data", `${path} has no translated caption`);
  return { lang: Intl.getCanonicalLocales(lang)[0], captions, glossary };
}
