import { createHash } from "node:crypto";
import { constants } from "node:fs";
import { access, mkdir, readFile } from "node:fs/promises";
import { dirname } from "node:path";
import { z } from "zod";
import { writeAtomic } from "../../core/atomic.js";
import { CutlineError, fileError } from "../../core/errors.js";
import { replacedSize, unwritable } from "../../io/disk.js";
import { nameKey, type Row } from "../../io/row.js";
import { openSheet } from "../../io/sheet.js";
import type { HeaderRule, Sheet } from "../../io/table.js";
import { sha256Of } from "../../models/hub/cache.js";
import { isShipped } from "../../models/registry.js";
import { realPath, replaceFile } from "./real-paths.js";
import { besideOutput, SETTINGS, type Settings } from "./resume/record.js";
import { lockOutput } from "./resume/row-file.js";
import { changesSince, retrainedNote } from "./resume/upgrade.js";

// The output is its own state: a cell that holds text is done. A record beside it says only where it came from.

const RECORD = z.object({
  format: z.literal("cutline-fill"),
  version: z.int(),
  /** The digest of the manifest that the output is a copy of. */
  source: z.string(),
  /** The digest of that manifest's cells outside the filled columns. */
  otherCells: z.string(),
  /** How each column was filled. */
  columns: z.record(z.string(), SETTINGS),
});
type FillRecord = z.infer<typeof RECORD>;

const VERSION = 1;
const AFRESH = "choose another --out, or add --overwrite to start afresh";

export interface FilledSheetOptions {
  manifest: string;
  out: string;
  overwrite?: boolean;
  rule: HeaderRule;
  /** The settings of each column to fill, by its name. */
  columns: ReadonlyMap<string, Settings>;
  /** What each row asks of the model. A row of a newer manifest that asks the same keeps its captions. */
  requestsOf(sheet: Sheet): string[];
  warn(message: string): void;
}

/** A copy of a manifest whose empty cells are being filled. It is saved whole, in one step each time. */
export class FilledSheet {
  readonly #edits = new Map<number, Map<number, string>>();
  readonly #places = new Map<string, number>();
  #recorded = false;
  #unsaved: boolean;
  /** The columns that the sheet lacks, and gets at its end. */
  readonly added: string[] = [];

  private constructor(
    /** The manifest, or the output where an earlier run is continued. */
    readonly path: string,
    readonly sheet: Sheet,
    readonly options: FilledSheetOptions,
    readonly record: FillRecord,
    /** The digest of the output as this run last saw it. */
    private onDisk: string | undefined,
    readonly close: () => void,
  ) {
    this.#unsaved = path !== options.out;
    for (const name of options.columns.keys()) {
      const found = sheet.headings.indexOf(headingOf(sheet, name));
      this.#places.set(name, found >= 0 ? found : sheet.headings.length + this.added.push(name) - 1);
      if (found < 0) this.set(sheet.headerLine, name, name);
    }
  }

  /** Refuses an output that cannot be written or continued, and keeps other runs away from it until `close`. */
  static async open(options: FilledSheetOptions): Promise<FilledSheet> {
    const { manifest, out, rule, columns } = options;
    const input = await openSheet(manifest, rule);
    let unlock = (): void => undefined;
    try {
      const size = await replacedSize(out, [manifest], { name: "a sheet", start: /^/ });
      if (size !== undefined) await access(out, constants.W_OK);
      await mkdir(dirname(out), { recursive: true });
      unlock = lockOutput(out, besideOutput(realPath(out), "lock"), options.warn);
      const onDisk = await digestOf(out);
      const record: FillRecord = {
        format: "cutline-fill",
        version: VERSION,
        source: await sha256Of(manifest),
        otherCells: otherCells(input, [...columns.keys()]),
        columns: Object.fromEntries(columns),
      };
      if (!size || options.overwrite) {
        // With no record, even --overwrite replaces only a filled copy of this manifest.
        if (size && !(await readRecord(out))) await continued(options, record);
        return new FilledSheet(manifest, input, options, record, onDisk, unlock);
      }
      const earlier = await readRecord(out);
      const output = await continued(options, record, earlier);
      if (earlier && earlier.source !== record.source) {
        const rebuilt = new FilledSheet(manifest, input, options, record, onDisk, unlock);
        rebuilt.#carryOver(output);
        return rebuilt;
      }
      record.columns = { ...earlier?.columns, ...record.columns };
      return new FilledSheet(out, output, options, record, onDisk, unlock);
    } catch (error) {
      unlock();
      throw fileError("write", out, error);
    }
  }

  /** Whether a cell holds neither text nor a formula. Magento writes a list of empty labels as commas. */
  isEmpty(row: Row, name: string): boolean {
    const place = this.#places.get(name) as number;
    const text = this.#edits.get(row.line)?.get(place) ?? cellOf(this.sheet, row, name);
    return /^[\s,]*$/.test(text) && !this.sheet.isFormula(row.line, place);
  }

  set(line: number, name: string, text: string): void {
    const row = this.#edits.get(line) ?? new Map<number, string>();
    this.#edits.set(line, row.set(this.#places.get(name) as number, text));
    this.#unsaved = true;
  }

  async save(): Promise<void> {
    if (!this.#unsaved) return;
    this.#unsaved = false;
    const { out } = this.options;
    if ((await digestOf(out)) !== this.onDisk) {
      throw unwritable(out, "another program has changed it during this run. Close it there, and run again");
    }
    const bytes = this.sheet.edited(this.#edits);
    await replaceFile(out, [bytes]);
    this.onDisk = createHash("sha256").update(bytes).digest("hex");
    // The record goes second: a stale one can only make the next run refuse, but an early one would vouch for old rows.
    if (!this.#recorded) await writeAtomic(besideOutput(realPath(out), "run"), JSON.stringify(this.record));
    this.#recorded = true;
  }

  /** Takes the filled cells of an output that was made from an older manifest. */
  #carryOver(output: Sheet): void {
    const { out, columns, requestsOf, warn } = this.options;
    const earlier = new Map<string, Row[]>();
    for (const [i, request] of [...requestsOf(output).entries()].reverse()) {
      const alike = earlier.get(request) ?? [];
      earlier.set(request, alike);
      alike.push(output.rows[i]);
    }
    for (const [i, request] of requestsOf(this.sheet).entries()) {
      const row = this.sheet.rows[i];
      const twin = row.error ? undefined : earlier.get(request)?.pop();
      for (const name of columns.keys()) {
        const text = twin ? cellOf(output, twin, name) : "";
        if (text && this.isEmpty(row, name) && this.sheet.canHold(text)) this.set(row.line, name, text);
      }
    }
    const dropped = [...earlier.values()]
      .flat()
      .filter((row) => [...columns.keys()].some((name) => cellOf(output, row, name)));
    if (dropped.length > 0)
      warn(`${out}: filled rows that the manifest no longer has, or has changed: ${dropped.length}`);
  }
}

/** Opens an existing output, and refuses one that this run would mix with other captions, or would lose edits of. */
async function continued(options: FilledSheetOptions, now: FillRecord, earlier?: FillRecord): Promise<Sheet> {
  const { manifest, out, rule, columns } = options;
  const compared = [...columns].map(([name, settings]) => {
    const before = earlier && Object.hasOwn(earlier.columns, name) ? earlier.columns[name] : settings;
    return { model: settings.model, ...changesSince(before, settings, isShipped(settings.model)) };
  });
  const changed = compared.flatMap((column) => column.changed);
  if (changed.length > 0) {
    const clauses = [...new Set(changed)].join("; ");
    throw unwritable(out, `its captions were made in another way: ${clauses}. Repeat the earlier settings, ${AFRESH}`);
  }
  const upgraded = compared.find(({ retrained }) => retrained);
  if (upgraded) options.warn(retrainedNote(out, upgraded.model));
  if (earlier?.source === now.source) return openSheet(out, rule);
  const output = await openSheet(out, rule).catch(() => undefined);
  const others = Object.keys(earlier?.columns ?? {}).filter((name) => !columns.has(name));
  if (output && others.length === 0 && otherCells(output, [...columns.keys()]) === (earlier ?? now).otherCells) {
    return output;
  }
  if (!earlier) throw unwritable(out, `it is not a filled copy of ${manifest}. Move it away, or choose another --out`);
  const cause = `${manifest} has changed, and so has ${out} outside the columns to fill`;
  throw unwritable(out, `${cause}. Move it away, ${AFRESH}`);
}

async function readRecord(out: string): Promise<FillRecord | undefined> {
  const path = besideOutput(realPath(out), "run");
  const value = await readFile(path, "utf8")
    .then(JSON.parse)
    .catch(() => undefined);
  if (value?.format === "cutline-fill" && value.version > VERSION) {
    const message = `Cannot use ${path}: it has format version ${value.version}, which needs a newer cutline`;
    throw new CutlineError("invalid_data", message);
  }
  return RECORD.safeParse(value).data;
}

function digestOf(path: string): Promise<string | undefined> {
  return sha256Of(path).catch(() => undefined);
}

/** The sheet's own spelling of a column's name. */
function headingOf({ headings }: Sheet, name: string): string {
  return headings.includes(name) ? name : (headings.find((heading) => nameKey(heading) === nameKey(name)) ?? name);
}

function cellOf(sheet: Sheet, row: Row, name: string): string {
  return String(row.fields.get(headingOf(sheet, name)) ?? "");
}

function otherCells(sheet: Sheet, filled: readonly string[]): string {
  const skipped = filled.map((name) => headingOf(sheet, name));
  const hash = createHash("sha256");
  for (const { fields } of sheet.rows)
    hash.update(JSON.stringify([...fields].filter(([name]) => !skipped.includes(name))));
  return hash.digest("hex");
}
