import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { meanOf } from "../../src/core/mean.js";
import { featuresOf, plainTokens } from "../../src/score/discourse-features.js";
import { append } from "../../src/score/match.js";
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

/** Captions with the same words are one example, so none is in two parts. */
export function readClue(data: string): Example[] {
  const table = gunzipSync(readFileSync(join(data, "discourse/clue.tsv.gz"))).toString();
  const rows = readTable<"caption" | (typeof COLUMNS)[number]>(table);
  const copies = new Map<string, typeof rows>();
  for (const row of rows) append(copies, plainTokens(row.caption).filter(countWords).join(" "), row);
  return [...copies].map(([words, same]) => ({
    text: same[0].caption,
    features: featuresOf(same[0].caption),
    labels: COLUMNS.map((column) => meanOf(same.map((row) => Number(row[column])))),
    part: createHash("sha256").update(words).digest().readUInt32BE() % (FOLDS + 1),
  }));
}
