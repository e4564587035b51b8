import { CutlineError } from "../core/errors.js";
import { candidateColumns } from "./dataset-columns.js";
import { isFolder } from "./disk.js";
import type { DatasetOptions } from "./entry.js";
import { imageLocator } from "./image-locator.js";
import { readLines } from "./lines.js";
import { place } from "./place.js";
import { captionsOf, faultAt, fileOf, type ImageRecord } from "./records.js";
import { nameKey } from "./row.js";
import { readRows } from "./rows.js";
import { selectSplit, splitName } from "./splits.js";
import { HEADER_WITHIN_LINES } from "./table.js";

/** One thing said in one or more languages, perhaps about an image. */
export interface SentenceRow extends ImageRecord {
  path?: string;
  /** By language code. */
  texts: Map<string, string>;
}

async function firstLines(path: string, extensions: string): Promise<string[]> {
  const lines: string[] = [];
  if (!new RegExp(`\\.(${extensions})(\\.gz)?$`, "i").test(path) || (await isFolder(path))) return lines;
  for await (const line of readLines(path)) if (lines.push(line) >= HEADER_WITHIN_LINES) break;
  return lines;
}

/** Whether this is a text file of bare sentences. Flickr's text files name an image on each line. */
export async function isSentenceList(path: string): Promise<boolean> {
  const lines = (await firstLines(path, "txt|text")).filter((line) => line.trim());
  return lines.filter((line) => /^\S+\.\w{3,4}(#\d+)?\s*[\t,|]/.test(line)).length < lines.length / 2;
}

/** Whether this is a table, or JSON lines, with a column named for one of the languages. */
export async function isParallelText(path: string, languages: readonly string[]): Promise<boolean> {
  const column = new RegExp(`(^|[\\t,;|{])\\s*"?(${languages.join("|")})"?\\s*([\\t,;|]|(?<="\\s*):|$)`, "i");
  return (await firstLines(path, "csv|tsv|txt|jsonl|ndjson")).some((line) => column.test(line));
}

export async function readSentenceList(path: string, lang: string): Promise<SentenceRow[]> {
  const rows: SentenceRow[] = [];
  let line = 0;
  for await (const text of readLines(path)) {
    line++;
    if (text.trim()) rows.push({ captions: [], place: place(path, line), texts: new Map([[lang, text.trim()]]) });
  }
  return rows;
}

/** Reads the columns of `languages`. Any cell may be blank, the file's too. */
export async function readParallelText(
  path: string,
  languages: readonly string[],
  { images, split, columns = new Map() }: DatasetOptions,
): Promise<SentenceRow[]> {
  if (images !== undefined && !(await isFolder(images))) {
    throw new CutlineError("invalid_argument", `Expected a folder for --images, got "${images}"`);
  }
  const header = {
    expected: `a column named ${languages.join(" or ")}`,
    matches: (names: readonly string[]): boolean => names.some((name) => languages.includes(nameKey(name))),
  };
  const all: SentenceRow[] = [];
  for await (const { line, fields, error } of readRows(path, header)) {
    if (error) throw error;
    const at = place(path, line);
    const cell = (role: "file" | "split"): unknown =>
      fields.get(candidateColumns(role, [...fields.keys()], columns)[0]);
    const texts = new Map<string, string>();
    for (const [name, value] of fields) {
      const [text, ...more] = languages.includes(nameKey(name)) ? captionsOf(value, at) : [];
      if (more.length > 0) throw faultAt(at, `"${name}" is a list. Give each sentence a row of its own.`);
      if (text) texts.set(nameKey(name), text);
    }
    all.push({ file: fileOf(cell("file"), at), split: splitName(cell("split")), captions: [], place: at, texts });
  }
  const records = split === undefined ? all : ((await selectSplit(path, all, split)).records as SentenceRow[]);
  const locate = imageLocator(path, { format: "parallel", records, warnings: [] }, images);
  return records.map((row) => ({ ...row, path: row.file && locate(row.file) }));
}
