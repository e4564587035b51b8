import type { Tool } from "./alt-text-tool.js";

const TAG = "AltTextAccessibility";
const DEFAULT = "x-default";

/** The field's texts by language code. Most programs show only the one under "x-default". */
export type Alternatives = ReadonlyMap<string, string>;

export async function readAlternatives(tool: Tool, path: string): Promise<Alternatives> {
  // JSONQ quotes a text that looks like a number.
  const output = await tool.run(["-json", "-api", "StructFormat=JSONQ", `-XMP-iptcCore:${TAG}*`, path]);
  const tags: [string, unknown][] = Object.entries(JSON.parse(output)[0]);
  return new Map(
    tags
      .filter(([name, text]) => name.startsWith(TAG) && String(text).trim() !== "")
      .map(([name, text]) => [name.slice(TAG.length + 1) || DEFAULT, String(text)]),
  );
}

/** The code under which the text in `lang` stands: "fr", "fr-CA", or a default that no language lays claim to. */
export function codeOf(texts: Alternatives, lang: string): string | undefined {
  const codes = [...texts.keys()].filter((code) => code !== DEFAULT);
  const own = texts.has(lang) ? lang : codes.find((code) => code.startsWith(`${lang}-`));
  if (own || !texts.has(DEFAULT)) return own;
  return codes.some((code) => texts.get(code) === texts.get(DEFAULT)) ? undefined : DEFAULT;
}

/** Sets `lang`, and the default too unless that is another text's. Gives the codes that it wrote. */
export async function writeAlternative(
  tool: Tool,
  path: string,
  texts: Alternatives,
  lang: string,
  text: string,
): Promise<string[]> {
  const old = codeOf(texts, lang);
  const own = old && old !== DEFAULT ? old : lang;
  const isDefault = !texts.has(DEFAULT) || texts.get(DEFAULT) === texts.get(old ?? own);
  const codes = isDefault ? [DEFAULT, own] : [own];
  // As character references, which -E undoes once, no part of the text can be taken for an argument.
  const escaped = [...text].map((char) => `&#${char.codePointAt(0)};`).join("");
  // A bare tag, without "-x-default", would delete the other languages.
  await tool.run([
    "-E",
    "-overwrite_original",
    ...codes.map((code) => `-XMP-iptcCore:${TAG}-${code}=${escaped}`),
    path,
  ]);
  return codes;
}
