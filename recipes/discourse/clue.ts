import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { meanOf } from "../../src/core/mean.js";
import { featuresOf, plainTokens } from "../../src/score/discourse.js";
import { append } from "../../src/score/match.js";
import { RELATIONS } from "../../src/score/names.js";
import { countWords } from "../../src/text/words.js";
import { readTable } from "../table.js";

const COLUMNS = ["Visible", "Meta", "Story"] as const;

export const FOLDS = 4;
/** The part after the folds. */
export const HELD_BACK = FOLDS;

/** One distinct caption. Clue has some of them many times, for different images. */
export interface Example {
  readonly text: string;
  readonly features: readonly string[];
  /** For each relation, the share of the caption's rows that have it. */
  readonly labels: readonly number[];
  readonly part: number;
}

/** Clue's rows as they stand. A relation is "0" or "1". */
export function clueRows(data: string): Record<"caption" | (typeof COLUMNS)[number], string>[] {
  return readTable(gunzipSync(readFileSync(join(data, "discourse/clue.tsv.gz"))).toString());
}

/** Captions with the same words are one example, so none is in two parts. */
export function readClue(data: string): Example[] {
  const rows = clueRows(data);
  const copies = new Map<string, typeof rows>();
  for (const row of rows) append(copies, plainTokens(row.caption).filter(countWords).join(" "), row);
  return [...copies].map(([words, same]) => ({
    text: same[0].caption,
    features: featuresOf(same[0].caption),
    labels: COLUMNS.map((column) => meanOf(same.map((row) => Number(row[column])))),
    part: createHash("sha256").update(words).digest().readUInt32BE() % (FOLDS + 1),
  }));
}

type Figures = Record<"share" | "precision" | "recall" | "f1" | "accuracy", number>;

/** Whether the example at `index` is said to have the relation at `at`. */
type Answer = (index: number, at: number) => boolean;

export function shareOfRelation(examples: readonly Example[], at: number): number {
  return meanOf(examples.map(({ labels }) => labels[at]));
}

/** By relation, then their plain mean, and their mean weighted by each relation's true share. */
function figuresOf(examples: readonly Example[], answer: Answer): Record<string, Figures> {
  const rows = RELATIONS.map((_, at): Figures => {
    const share = shareOfRelation(examples, at);
    const said = meanOf(examples.map((_, index) => Number(answer(index, at))));
    const right = meanOf(examples.map(({ labels }, index) => (answer(index, at) ? labels[at] : 0)));
    const f1 = (2 * right) / (said + share);
    return { share, precision: right / (said || 1), recall: right / share, f1, accuracy: 1 - said - share + 2 * right };
  });
  const averaged = (weight: (row: Figures) => number): Figures => {
    const names = Object.keys(rows[0]) as (keyof Figures)[];
    const total = meanOf(rows.map(weight));
    const means = names.map((name) => [name, meanOf(rows.map((row) => weight(row) * row[name])) / total]);
    return Object.fromEntries(means);
  };
  return {
    ...Object.fromEntries(RELATIONS.map((relation, at) => [relation, rows[at]])),
    macro: averaged(() => 1),
    weighted: averaged(({ share }) => share),
  };
}

export function rounded(value: unknown, digits: number): string {
  return JSON.stringify(value, (_, part) => (typeof part === "number" ? Number(part.toFixed(digits)) : part));
}

export function printFigures(title: string, examples: readonly Example[], answer: Answer): void {
  console.log(`${title}, on ${examples.length} captions`);
  console.table(JSON.parse(rounded(figuresOf(examples, answer), 3)));
}
