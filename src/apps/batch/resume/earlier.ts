import { basename } from "node:path";
import { unwritable } from "../../../io/disk.js";
import type { Format } from "../formats/format.js";
import { type KeyAt, KeyMap, Pairing } from "../keys.js";
import { noFallbacks, type RowFallbacks } from "./match.js";
import { type Entries, lengthAsked, noEntries, readRecord, type Settings } from "./record.js";
import type { RowFile } from "./row-file.js";
import { contentKeys, fallbackKeys, PICTURE_KEYS } from "./row-keys.js";
import { changesSince, succeeds } from "./upgrade.js";

/** What earlier runs, and the user, left in an output. */
export interface Earlier {
  rows: Entries;
  fallbacks: RowFallbacks;
  settings: Settings;
  /** Whether a record vouches for the `settings`. */
  recorded: boolean;
  /** Whether a new release has brought other weights for the model that began the output. */
  retrained?: boolean;
  whole: boolean;
  torn?: string;
}

export function nothingEarlier(settings: Settings): Earlier {
  return { rows: noEntries(), fallbacks: noFallbacks(), settings, recorded: false, whole: false };
}

/**
 * Reads an output and its record, and refuses one whose captions were made with other `settings`. A `shipped` model may
 * have new weights, since the user cannot bring back the old.
 */
export async function readEarlier(
  paths: { output: string; record: string },
  file: RowFile,
  format: Format,
  settings: Settings,
  shipped = false,
): Promise<Earlier> {
  const refuse = (clauses: readonly string[]): void => {
    if (clauses.length === 0) return;
    const ways = "Repeat the earlier settings to go on, choose another --out, or add --overwrite to start afresh";
    throw unwritable(paths.output, `its captions were made in another way: ${clauses.join("; ")}. ${ways}`);
  };
  const record = await readRecord(paths.record);
  const { changed, retrained } = changesSince(record?.settings ?? settings, settings, shipped);
  // The rows of another format would only look damaged.
  if (record?.settings.format !== settings.format) refuse(changed);
  const { rows, fallbacks } = nothingEarlier(settings);
  const names = [basename(settings.model), ...(settings.multilingual ? ["multilingual"] : [])];
  const length = record ? undefined : lengthAsked(settings);
  let [captions, misfits] = [0, 0];
  let [ownModel, otherModel] = [false, ""];
  const condition = await file.read((fields) => {
    const failed = typeof fields[format.textField] !== "string";
    rows.push(contentKeys(format, fields));
    fallbacks.push({
      ...fallbackKeys(format, fields),
      failed: Number(failed),
      emptied: Number(failed && !fields.error),
    });
    if (!failed) captions++;
    const words = failed || fields.input_words || fields.level ? 0 : Number(fields.words);
    if (length && words > 0 && (words < length.min || words > length.max)) misfits++;
    if (ownModel || typeof fields.model !== "string") return;
    if (names.includes(fields.model) || succeeds(settings.model, fields.model)) ownModel = true;
    else otherModel ||= fields.model;
  });
  if (captions > 0) refuse(changed);
  if (record) attribute(rows, record.entries);
  else if (otherModel && !ownModel) refuse([`the model was ${otherModel} and is now ${settings.model}`]);
  // A few may have been corrected.
  if (misfits > captions / 2) refuse([`${misfits} of ${captions} do not have the length that is now asked for`]);
  const multilingual = settings.multilingual ?? record?.settings.multilingual;
  return {
    rows,
    fallbacks,
    settings: { ...settings, multilingual },
    recorded: Boolean(record),
    retrained,
    ...condition,
  };
}

/**
 * Gives each of the `rows` in a file the request that the record has for it. The user may have corrected, deleted or
 * moved rows, so the surest matches are made first, and the rest go by their order among the rows of one name.
 */
function attribute(rows: Entries, recorded: Entries): void {
  const pairing = new Pairing(rows.length, recorded.length);
  const round = (keyAt: (table: Entries, partners: Int32Array, isRow: boolean) => KeyAt): void => {
    if (pairing.ofLeft.includes(-1))
      pairing.round(keyAt(rows, pairing.ofLeft, true), keyAt(recorded, pairing.ofRight, false));
  };
  const afterSameEntry = (...names: ("name" | "rest")[]): void =>
    round((table, partners, isRow) => plus(table.key(...names), lastPaired(partners, isRow)));
  round((table) => plus(table.key("name", "text", "rest"), turns(table)));
  round((table) => table.key("name", "text", "rest"));
  afterSameEntry("name", "rest");
  round((table) => table.key("name", "text"));
  round((table) => table.key("name", "rest"));
  afterSameEntry("name");
  round((table) => table.key("name"));
  pairing.ofLeft.forEach((entry, row) => {
    if (entry < 0) return;
    for (const name of [
      "absolute",
      "relative",
      "controls",
      "fields",
      "origin",
      "corrected",
      ...PICTURE_KEYS,
    ] as const) {
      rows.set(row, name, recorded.get(entry, name));
    }
    const uncorrected = recorded.get(entry, "corrected") ? 0 : recorded.get(entry, "text");
    rows.set(row, "original", recorded.get(entry, "original") || uncorrected);
    if (rows.key("text", "rest")(row) !== recorded.key("text", "rest")(entry)) rows.set(row, "corrected", 1);
  });
}

function plus(keyAt: (index: number) => number, counts: Int32Array): KeyAt {
  return (index) => keyAt(index) + counts[index];
}

/** How many rows of its name come before each row. */
function turns(table: Entries): Int32Array {
  const seen = new KeyMap();
  return Int32Array.from({ length: table.length }, (_, row) => {
    const turn = seen.get(table.get(row, "name")) ?? 0;
    seen.set(table.get(row, "name"), turn + 1);
    return turn;
  });
}

/** For each item, the entry of the nearest pair at or before it, counted from 1. */
function lastPaired(partners: Int32Array, isRow: boolean): Int32Array {
  let last = 0;
  return partners.map((partner, index) => {
    if (partner >= 0) last = 1 + (isRow ? partner : index);
    return last;
  });
}
