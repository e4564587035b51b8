import { constants } from "node:fs";
import { access, mkdir } from "node:fs/promises";
import { dirname } from "node:path";
import { CutlineError, fileError } from "../../core/errors.js";
import { replacedSize } from "../../io/disk.js";
import type { Format } from "./formats/format.js";
import type { Job } from "./job.js";
import { KeyMap, Table, takerByKey } from "./keys.js";
import { realPath } from "./real-paths.js";
import { cellText, type Fields } from "./result-line.js";
import { type Earlier, nothingEarlier, readEarlier } from "./resume/earlier.js";
import { matchRows, noRequests, ROW } from "./resume/match.js";
import type { Settings } from "./resume/record.js";
import { appendEntry, besideOutput, writeRecord } from "./resume/record.js";
import { lockOutput, RowFile } from "./resume/row-file.js";
import {
  contentKeys,
  fallbackKeys,
  nameKeyOf,
  PATH_KEYS,
  pictureKeys,
  picturesSince,
  type RequestKeys,
  requestKeys,
  textKey,
} from "./resume/row-keys.js";
import { retrainedNote } from "./resume/upgrade.js";
import type { Outcome } from "./run.js";

export interface ResultOptions {
  format: Format;
  settings: Settings;
  /** The paths, or the manifest, that the jobs come from. */
  sources: readonly string[];
  /** Other files that the run reads. */
  inputs?: readonly string[];
  overwrite?: boolean;
  /** Whether the model is one of the package's own. */
  shipped?: boolean;
  warn(message: string): void;
}

/** The caption that a row holds. */
export interface StoredCaption {
  text(): string;
  alternatives(): string[];
  /** Whether the user has changed the row. */
  corrected: boolean;
  /** Whether this is the text that the model wrote for the row. */
  isOriginal(text: string): boolean;
}

/** A job's place in the output: the row that answers it already, or the way to add one. */
export type Slot = StoredCaption | { write(outcome: Outcome): Promise<void>; error?: CutlineError };

const QUOTED_CHARS = 1000;

/**
 * An output that grows a row at a time, and that a later run continues. Call `plan`, then `slot` for each job in
 * order, then `finish`. Nothing on disk changes before the first new row is ready, so a run that cannot start is free.
 */
export class ResultFile {
  readonly #path: string;
  readonly #record: string;
  readonly #options: ResultOptions;
  readonly #file: RowFile;
  readonly #earlier: Earlier;
  readonly #keysOf: (job: Job) => Promise<RequestKeys>;
  /** Each row's place among this run's jobs, from 1. Zero is for the rows of other inputs. */
  readonly #ranks = new Table([], ["rank"]);
  /** The image that has each name, by both its keys, in a format that needs one name for each. */
  readonly #owners = { absolute: new KeyMap(), relative: new KeyMap() };
  #roles: Uint8Array = new Uint8Array();
  #take: (key: number) => number | undefined = () => undefined;
  #jobs = 0;
  #started = false;
  readonly close: () => void;

  private constructor(path: string, options: ResultOptions, file: RowFile, earlier: Earlier, unlock: () => void) {
    this.#path = path;
    this.#record = besideOutput(realPath(path), "run");
    this.#options = options;
    this.#file = file;
    this.#earlier = earlier;
    this.#keysOf = requestKeys(path, options.sources);
    this.close = unlock;
    while (this.#ranks.length < earlier.rows.length) this.#ranks.push({});
  }

  /** Proves that `path` can be written and continued, and keeps other runs away from it until `close`. */
  static async open(path: string, options: ResultOptions): Promise<ResultFile> {
    const { format, settings, sources, inputs = [], overwrite } = options;
    const sizeNow = (): Promise<number | undefined> => replacedSize(path, [...sources, ...inputs], format.kind);
    let unlock: (() => void) | undefined;
    try {
      if ((await sizeNow()) !== undefined) await access(path, constants.W_OK);
      await mkdir(dirname(path), { recursive: true });
      unlock = lockOutput(path, besideOutput(realPath(path), "lock"), options.warn);
      const file = new RowFile(path, format);
      const paths = { output: path, record: besideOutput(realPath(path), "run") };
      const resumed = !overwrite && (await sizeNow());
      const earlier = resumed
        ? await readEarlier(paths, file, format, settings, options.shipped)
        : nothingEarlier(settings);
      return new ResultFile(path, options, file, earlier, unlock);
    } catch (error) {
      unlock?.();
      throw fileError("write", path, error);
    }
  }

  /** Counts how many of the first `limit` jobs have no answer. With no earlier rows, it reads no job and cannot tell. */
  async plan(jobs: AsyncIterable<Job> | Iterable<Job>, limit: number): Promise<number | undefined> {
    const { format, warn } = this.#options;
    const { rows, fallbacks, torn, retrained, settings } = this.#earlier;
    if (retrained) warn(retrainedNote(this.#path, settings.model));
    if (torn) warn(`${this.#path}: its last line was cut short, and is replaced: ${torn.slice(0, QUOTED_CHARS)}`);
    if (rows.length === 0) return undefined;
    const requests = noRequests();
    const pictureOf = picturesSince(rows);
    for await (const job of jobs) {
      const known = attempt(() => format.known(job));
      const keys = await this.#keysOf(job);
      requests.push({
        ...keys,
        ...(await pictureOf(job, keys)),
        ...(known instanceof CutlineError ? {} : fallbackKeys(format, known)),
      });
      // Only a later row of a manifest can tell whether a row within the limit is new or changed.
      if (requests.length > limit && !job.place && !("error" in job)) break;
    }
    const { roles, missing, adopted, outdated, doubtful } = matchRows(rows, fallbacks, requests, limit);
    this.#roles = roles;
    const key = rows.key("absolute", "controls", "fields");
    this.#take = takerByKey(rows.length, (row) => (roles[row] === ROW.answer ? key(row) : undefined));
    for (let row = 0; format.uniqueNames && row < rows.length; row++) {
      if (roles[row] === ROW.replaced) continue;
      for (const way of PATH_KEYS) this.#owners[way].set(rows.get(row, "name"), rows.get(row, way));
    }
    const others =
      limit < requests.length ? 0 : roles.reduce((sum, role) => sum + Number(role === ROW.other), -outdated);
    const notes: [number, string][] = [
      [adopted, "captions with no record of their controls and model, taken as done (--overwrite makes them again)"],
      [outdated, "corrected captions whose manifest rows have changed, kept beside the new ones"],
      [others, "lines for inputs that are not in this run, kept"],
    ];
    for (const [count, note] of notes) if (count > 0) warn(`${this.#path}: ${note}: ${count}`);
    for (const row of doubtful) {
      const name = this.#file.fieldsOf(row)[format.nameField];
      warn(`${this.#path}: the image ${name} has changed, and its corrected caption is kept`);
    }
    return missing;
  }

  async slot(job: Job): Promise<Slot> {
    const { format } = this.#options;
    const rank = ++this.#jobs;
    const keys = await this.#keysOf(job);
    const row = this.#take(keys.absolute + keys.controls + keys.fields);
    if (row !== undefined) {
      this.#ranks.set(row, "rank", rank);
      return this.#stored(row);
    }
    const picture = await pictureKeys(job);
    const write = async (outcome: Outcome): Promise<void> => {
      const text = format.render(job, outcome);
      if (text === undefined) return;
      await this.#start();
      const content = contentKeys(format, format.parse(text));
      this.#earlier.rows.push({ ...keys, ...picture, ...content, original: content.text });
      this.#ranks.push({ rank });
      appendEntry(this.#record, this.#earlier.rows);
      this.#file.append(text);
    };
    return { write, error: "error" in job ? undefined : attempt(() => this.#admit(job, keys)) };
  }

  /** Puts this run's rows in the order of their inputs. Any other row stays behind the one that it followed. */
  async finish(): Promise<void> {
    const { rows, recorded, whole } = this.#earlier;
    if (rows.length === 0) return;
    const order = this.#keptRows();
    const places = new Uint32Array(this.#ranks.length);
    let [last, sorted] = [0, true];
    for (const row of order) {
      places[row] = this.#ranks.get(row, "rank") || last;
      sorted &&= places[row] >= last;
      last = places[row];
    }
    // A run that changes nothing must not claim its own settings for rows that had no record.
    if (recorded || !whole || !sorted || order.length < rows.length) await this.#start();
    if (!sorted) await this.#rewrite(order.sort((a, b) => places[a] - places[b] || a - b));
  }

  #stored(row: number): StoredCaption {
    const { rows } = this.#earlier;
    return {
      text: (): string => String(this.#file.fieldsOf(row)[this.#options.format.textField]),
      alternatives: (): string[] => textsOf(this.#file.fieldsOf(row).alternatives),
      corrected: rows.get(row, "corrected") === 1,
      isOriginal: (text): boolean => textKey(text) === rows.get(row, "original"),
    };
  }

  #admit(job: Job, keys: RequestKeys): undefined {
    const { format } = this.#options;
    const known = format.known(job);
    if (!format.uniqueNames) return;
    const name = nameKeyOf(format, known);
    if (PATH_KEYS.every((way) => (this.#owners[way].get(name) || keys[way]) !== keys[way])) {
      const cause = `another image has the ${format.nameField} ${known[format.nameField]}`;
      throw new CutlineError("invalid_data", `Cannot name ${job.file} in ${this.#path}: ${cause}`);
    }
    for (const way of PATH_KEYS) this.#owners[way].set(name, keys[way]);
  }

  /** What is replaced goes before anything is added, so that no request is in the file twice, whenever the run dies. */
  async #start(): Promise<void> {
    if (this.#started) return;
    const { rows, settings, whole } = this.#earlier;
    const order = this.#keptRows();
    if (rows.length > 0) await writeRecord(this.#record, settings, rows, new Uint8Array(rows.length).keys());
    if (!whole || rows.length === 0 || order.length < rows.length) await this.#rewrite(order);
    this.#started = true;
  }

  /** The record goes second, since one with spare entries does no harm. */
  async #rewrite(order: Uint32Array): Promise<void> {
    await this.#file.rewrite(order);
    await writeRecord(this.#record, this.#earlier.settings, this.#earlier.rows, order);
  }

  #keptRows(): Uint32Array {
    return new Uint32Array(this.#ranks.length).map((_, row) => row).filter((row) => this.#roles[row] !== ROW.replaced);
  }
}

/** A row's alternatives are a list, which a table holds as JSON. */
function textsOf(alternatives: unknown): string[] {
  try {
    return JSON.parse(cellText(alternatives)).map(({ text }: Fields) => cellText(text));
  } catch {
    return [];
  }
}

function attempt<T>(work: () => T): T | CutlineError {
  try {
    return work();
  } catch (error) {
    if (error instanceof CutlineError) return error;
    throw error;
  }
}
