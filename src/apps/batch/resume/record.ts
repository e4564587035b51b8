import { appendFileSync, existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { z } from "zod";
import { type Controls, rangeOf } from "../../../controls/controls.js";
import { CONTROL_NAMES } from "../../../controls/table.js";
import { writeAtomic } from "../../../core/atomic.js";
import { CutlineError, fileError } from "../../../core/errors.js";
import { jsonOrNothing } from "../../../io/json.js";
import { levelRange, type Range } from "../../../text/words.js";
import { LF, readPieces } from "../formats/format.js";
import { keyOf, Table } from "../keys.js";

/** What all the captions of one output have in common. */
export const SETTINGS = z.object({
  format: z.string(),
  model: z.string(),
  /** The model's digest. */
  weights: z.string(),
  /** The digests of the other models that a manifest's rows may pick, joined by commas. */
  multilingual: z.string().optional(),
  precision: z.string(),
  template: z.string().optional(),
  controls: z.record(z.string(), z.string()),
});

export type Settings = z.infer<typeof SETTINGS>;

/** The controls that are set, as text. Ways to say one thing, such as 12 and "12", come out the same. */
export function spelledControls(controls: Controls): Record<string, string> {
  const spelled: Record<string, string> = {};
  for (const name of [...CONTROL_NAMES].sort()) {
    const values = [controls[name] ?? []].flat();
    if (values.length === 0 || values[0] === (name === "enforce")) continue;
    const quoted = typeof values[0] === "string" && name !== "words";
    spelled[name] = values.map((value) => (quoted ? JSON.stringify(value) : String(value))).join(" ");
  }
  return spelled;
}

/** The `words` that a result is sure to have, unless its manifest row has a length of its own. */
export function lengthAsked({ template, controls: { words, level, enforce } }: Settings): Range | undefined {
  if (template !== undefined || enforce !== undefined) return undefined;
  return words ? rangeOf(words) : level ? levelRange(Number(level)) : undefined;
}

/** A clause for each setting that differs. A model is known by its weights, so its folder may move. */
export function changes(before: Settings, now: Settings): string[] {
  const clause = (flag: string, was?: string, is?: string): string[] =>
    was === is ? [] : [`${flag} was ${was ?? "not set"} and is now ${is ?? "not set"}`];
  const retrained = (model: string): string[] => [`the weights of the model ${model} have changed`];
  const model = before.model === now.model ? retrained(now.model) : clause("the model", before.model, now.model);
  const multilingual =
    now.multilingual && before.multilingual?.split(",").some((old) => !now.multilingual?.includes(old));
  const flag = (name: string): string => `--${name.replace(/[A-Z]/g, "-$&").toLowerCase()}`;
  return [
    ...clause("--format", before.format, now.format),
    ...(before.weights === now.weights ? [] : model),
    ...(multilingual ? retrained("multilingual") : []),
    ...clause("--precision", before.precision, now.precision),
    ...clause("--template", JSON.stringify(before.template), JSON.stringify(now.template)),
    ...Object.keys({ ...before.controls, ...now.controls }).flatMap((name) =>
      clause(name === "enforce" ? name : flag(name), before.controls[name], now.controls[name]),
    ),
  ];
}

// A row does not say which controls it obeyed, so a record beside the output does: a line of settings, and then a line
// for each row. A row's entry is written before the row, and the two files are matched by content, never by position.

const FORMAT = "cutline-run";
const VERSION = 1;
const STAMP = z.object({ format: z.literal(FORMAT), version: z.int() });
const HEADER = z.object({ settings: SETTINGS });

const WIDE = ["name", "absolute", "relative"] as const;
const NARROW = ["text", "rest", "controls", "fields", "origin", "corrected"] as const;
/** An entry may end before any of these. `original` is the key of the text that the model wrote. */
const OPTIONAL = ["size", "stamp", "checksum", "original"] as const;
const COLUMNS = [...WIDE, ...NARROW, ...OPTIONAL];
const FEWEST_COLUMNS = COLUMNS.length - OPTIONAL.length;

/** The `ContentKeys` of a row, the `RequestKeys` that it answers, and its `PictureKeys`. Zero means unknown. */
export type Entries = Table<(typeof COLUMNS)[number]>;

export function noEntries(): Entries {
  return new Table<(typeof COLUMNS)[number]>(WIDE, [...NARROW, ...OPTIONAL]);
}

/** A hidden file of an output's own, which no reader of data sets looks at. */
export function besideOutput(output: string, ending: "run" | "lock"): string {
  const name = basename(output);
  return join(dirname(output), `.${Buffer.byteLength(name) > 200 ? keyOf(name) : name}.${ending}`);
}

/** The record as far as it can be read, or `undefined` where not even its settings can. */
export async function readRecord(path: string): Promise<{ settings: Settings; entries: Entries } | undefined> {
  if (!existsSync(path)) return undefined;
  let settings: Settings | undefined;
  const entries = noEntries();
  await readPieces(
    path,
    (byte) => byte === LF,
    ({ bytes, line }) => {
      const value = jsonOrNothing(bytes.toString().trim());
      if (line === 1) settings = settingsIn(path, value);
      else if (Array.isArray(value) && value.length >= FEWEST_COLUMNS && value.every(Number.isSafeInteger)) {
        entries.push(Object.fromEntries(COLUMNS.map((name, i) => [name, value[i]])));
      }
    },
  );
  return settings && { settings, entries };
}

/** Replaces the record with one that has these entries, in this order. */
export function writeRecord(
  path: string,
  settings: Settings,
  entries: Entries,
  order: Iterable<number>,
): Promise<void> {
  function* chunks(): Generator<string> {
    let chunk = `${JSON.stringify({ format: FORMAT, version: VERSION, settings })}\n`;
    for (const row of order) {
      chunk += entryLine(entries, row);
      if (chunk.length < 2 ** 16) continue;
      yield chunk;
      chunk = "";
    }
    yield chunk;
  }
  return writeAtomic(path, chunks());
}

/** Adds the last of the entries. */
export function appendEntry(path: string, entries: Entries): void {
  try {
    appendFileSync(path, entryLine(entries, entries.length - 1));
  } catch (error) {
    throw fileError("write", path, error);
  }
}

function entryLine(entries: Entries, row: number): string {
  return `[${COLUMNS.map((name) => entries.get(row, name))}]\n`;
}

function settingsIn(path: string, header: unknown): Settings | undefined {
  const version = STAMP.safeParse(header).data?.version;
  if (version === undefined) return undefined;
  if (version <= VERSION) return HEADER.safeParse(header).data?.settings;
  throw new CutlineError(
    "invalid_data",
    `Cannot use ${path}: it has format version ${version}, which needs a newer cutline`,
  );
}
