// How a caption gets into a sidecar or an image: once, and never over a text that the user has made their own.
import { appendFileSync, existsSync, mkdirSync } from "node:fs";
import { stat } from "node:fs/promises";
import { dirname, extname, join } from "node:path";
import { CutlineError, fileError } from "../../core/errors.js";
import { asBuffer, pictureChecksum } from "../../images/containers.js";
import { readImageFile } from "../../images/source.js";
import type { MetadataField } from "../../images/xmp.js";
import { unwritable } from "../../io/disk.js";
import { LF, readPieces } from "./formats/format.js";
import type { Work } from "./job.js";
import { KeyMap, keyOf } from "./keys.js";
import type { Existing } from "./options.js";
import type { StoredCaption } from "./result-file.js";
import { spelledControls } from "./resume/record.js";
import { type Margins, oneLine, withoutFullStop } from "./template.js";

/** A text sidecar's one field is `text`. */
type Field = "text" | MetadataField;
type FieldTexts = Partial<Record<Field, string>>;

/** The first line that has any text, without a byte-order mark or the space around it. */
export const FIRST_LINE = /\S(?:[^\r\n]*\S)?/;

/** A file that each image has for its caption. `image` is a path, and `captions` are a caption and its alternatives. */
export interface Destination {
  /** Completes "Cannot write … for". */
  readonly name: string;
  readonly fields: readonly Field[];
  /** The most characters that a caption may have there. */
  readonly maxChars?: number;
  /** The file that holds the texts, as the user would name it. */
  pathOf(image: string): string;
  /** The same for any two images and languages whose texts would replace each other. */
  identity(image: string, lang: string): string;
  /** The texts that are there, unless they are blank. */
  read(image: string, lang: string): Promise<FieldTexts>;
  /** Throws what `write` would, as far as that can be known before there is a caption. */
  check(image: string, fields: readonly Field[], lang: string): Promise<void>;
  /** A field's text where it has none. */
  alone(captions: readonly string[]): string;
  /** A field's text, with a caption added at one end. */
  joined(kept: string, captions: readonly string[], end: "append" | "prepend"): string;
  /** Replaces these texts. Keywords are added to those that are there. */
  write(image: string, texts: FieldTexts, lang: string): Promise<void>;
  close?(): Promise<void>;
}

/** What an image's destination still lacks. */
export interface PendingWrite {
  fields: readonly Field[];
  /** The text that will share the caption's line, in each field that keeps some. */
  kept: FieldTexts;
  /** False where the destination had all this already. Without `keywords`, that field is left as it is. */
  write(captions: readonly string[], keywords?: string): Promise<boolean>;
}

interface Policy {
  existing: Existing;
  /** The language of a job that names none. */
  lang: string;
  journal: Journal;
  /** Whether the run has an `--out`, whose rows are the captions. */
  hasRows: boolean;
  warn(message: string): void;
}

/** One field of one image's destination. */
interface Target {
  image: string;
  field: Field;
  identity: string;
  /** The row of `--out` that an earlier run wrote for the image. */
  row?: StoredCaption;
  /** Makes the journal's keys for this field under the job's settings. */
  key(...parts: unknown[]): number;
}

/** Decides, for the jobs of one pass in order, what goes into one kind of destination. */
export class DestinationWriter {
  readonly destination: Destination;
  readonly #policy: Policy;
  /** For each destination that is taken, the index of its image's extension, which tells apart images of one stem. */
  readonly #taken = new KeyMap();
  readonly #extensions: string[] = [];
  #editedSince = 0;
  #inherited = 0;

  constructor(destination: Destination, policy: Policy) {
    this.destination = destination;
    this.#policy = policy;
  }

  /** Gives `undefined` where there is nothing to write, and throws where nothing can be. It needs no caption. */
  async prepare(job: Work, margins: Margins, row?: StoredCaption): Promise<PendingWrite | undefined> {
    const { destination } = this;
    const { existing } = this.#policy;
    const { source: image, controls } = job;
    if (typeof image !== "string") {
      const cause = "it is not a file on disk with a UTF-8 name";
      throw new CutlineError("file_unwritable", `Cannot write ${destination.name} for ${job.file}: ${cause}`);
    }
    const lang = controls.lang ?? this.#policy.lang;
    const file = destination.identity(image, lang);
    if (!this.#claim(job, image, file)) return undefined;
    const found = await destination.read(image, lang);
    // A new picture under an old name needs a new sidecar. Metadata goes with its picture.
    const edition = existing === "overwrite" && this.#isBeside(image) && (await editionOf(image));
    const targets: Target[] = [];
    const kept: FieldTexts = {};
    for (const field of destination.fields) {
      const identity = field === "text" || field === "alt" ? file : `${file}\0${field}`;
      const key = (...parts: unknown[]): number =>
        keyOf(identity, existing, spelledControls(controls), margins, edition, ...parts);
      const target = { image, field, identity, row, key };
      if (!(await this.#needsText(target, found[field]))) continue;
      targets.push(target);
      if (found[field] && field !== "keywords" && (existing === "append" || existing === "prepend")) {
        kept[field] = destination.joined(field === "text" ? firstLine(found.text) : found[field], [""], existing);
      }
    }
    if (targets.length === 0) return undefined;
    const fields = targets.map(({ field }) => field);
    await destination.check(image, fields, lang);

    const write = async (given: readonly string[], keywords?: string): Promise<boolean> => {
      const captions = [...new Set(given.map((caption) => oneLine(caption).trim()))];
      // The user may have written a text while the model worked.
      const now = await destination.read(image, lang);
      const texts: FieldTexts = {};
      for (const target of targets) {
        const { field } = target;
        if (field !== "keywords" && !captions[0]) throw unwritable(destination.pathOf(image), "the caption is empty");
        if (existing === "skip" && now[field] !== undefined && now[field] !== found[field]) continue;
        const text = field === "keywords" ? keywords : this.#textFor(now[field], captions);
        if (!text) continue;
        await this.#note(target, now[field], text);
        if (text !== now[field]) texts[field] = text;
      }
      if (Object.keys(texts).length === 0) return false;
      await destination.write(image, texts, lang);
      return true;
    };
    return { fields, kept, write };
  }

  /** Call after the last job. */
  finish(): void {
    const notes: [number, string][] = [
      [this.#editedSince, "texts that were edited after their caption was added"],
      [this.#inherited, "texts that have a caption from an earlier model"],
    ];
    for (const [count, note] of notes) if (count > 0) this.#policy.warn(`${note}, left as they are: ${count}`);
  }

  async #needsText(target: Target, found: string | undefined): Promise<boolean> {
    const { existing, journal, hasRows } = this.#policy;
    const { field, key } = target;
    if (found === undefined) return true;
    if (existing === "skip") return field !== "keywords" && this.#awaitsCorrection(target, found);
    // With --out, every caption is at hand, and its row has the last word.
    if (existing === "overwrite" && field !== "keywords") return hasRows || !journal.has(key(found));
    if (journal.isInherited(key(found)) && field !== "keywords") this.#inherited++;
    if (journal.has(key(found))) return false;
    // The text is as it was before an addition where a run was killed first, or the user has taken the addition back.
    if (!journal.has(key("added", 0)) || journal.has(key("before", found))) return true;
    if (!journal.has(key("added", await this.#pictureOf(target)))) return true;
    if (field !== "keywords") this.#editedSince++;
    return false;
  }

  /** Whether the user has corrected the row, and the text is still one that came from that row. */
  #awaitsCorrection({ image, identity, row }: Target, found: string): boolean {
    if (!row?.corrected) return false;
    const [line, text] = [firstLine(found), oneLine(row.text()).trim()];
    if (line === text) return false;
    if (row.isOriginal(line) || this.#policy.journal.has(keyOf(identity, "copied", line))) return true;
    if (!row.isOriginal(text)) {
      const path = this.destination.pathOf(image);
      this.#policy.warn(`${path} has a text of its own, which is kept although its row was corrected`);
    }
    return false;
  }

  #textFor(kept: string | undefined, captions: readonly string[]): string {
    const { existing } = this.#policy;
    if (kept === undefined || existing === "overwrite") return this.destination.alone(captions);
    if (existing === "skip") return kept.replace(FIRST_LINE, () => captions[0]);
    const isThere = [captions[0], `${withoutFullStop(captions[0])},`].some((text) => kept.includes(text));
    return isThere ? kept : this.destination.joined(kept, captions, existing);
  }

  async #note(target: Target, kept: string | undefined, text: string): Promise<void> {
    const { existing, journal, hasRows } = this.#policy;
    const { field, identity, row, key } = target;
    if (row?.corrected && existing !== "append" && existing !== "prepend") {
      journal.note(keyOf(identity, "copied", firstLine(text)));
    }
    if (existing === "skip") return;
    if (existing !== "overwrite" || field === "keywords") {
      if (kept !== undefined) journal.note(key("before", kept));
      for (const picture of [0, await this.#pictureOf(target)]) journal.note(key("added", picture));
    } else if (hasRows) return;
    journal.note(key(text));
  }

  /** Tells a sidecar's picture from a later one of the same name. It is never zero. */
  async #pictureOf({ image }: Target): Promise<number> {
    const bytes = this.#isBeside(image) ? await readImageFile(image).catch(() => undefined) : undefined;
    return 1 + (bytes ? pictureChecksum(asBuffer(bytes)) : 0);
  }

  #isBeside(image: string): boolean {
    return this.destination.pathOf(image) !== image;
  }

  /** False for an image that the paths reach again, as through a link. A manifest's second row asks for more. */
  #claim({ place }: Work, image: string, identity: string): boolean {
    const key = keyOf(identity);
    const extension = extname(image);
    const taken = this.#taken.get(key);
    if (taken === undefined) {
      if (!this.#extensions.includes(extension)) this.#extensions.push(extension);
      this.#taken.set(key, this.#extensions.indexOf(extension));
      return true;
    }
    const other = image.slice(0, image.length - extension.length) + this.#extensions[taken];
    const same = other === image || !this.#isBeside(image);
    if (same && !place) return false;
    const cause = same
      ? "it has room for one caption, and an earlier input of this run is the same image"
      : `${other} and ${image} share a stem, so it belongs to the first. Rename one`;
    throw unwritable(this.destination.pathOf(image), cause);
  }
}

function firstLine(text = ""): string {
  return FIRST_LINE.exec(text)?.[0] ?? "";
}

async function editionOf(image: string): Promise<string> {
  const stats = await stat(image).catch(() => undefined);
  return `${stats?.size} ${stats?.mtimeMs}`;
}

const JOURNAL_VERSION = 1;
const SOURCE = { own: 1, inherited: 2 };

/**
 * What runs with the same model have written into sidecars and images, as keys, since nothing in a text shows that
 * its caption was added already. A key is noted before its text is written.
 */
export class Journal {
  readonly #path: string;
  readonly #keys = new KeyMap();

  private constructor(path: string) {
    this.#path = path;
  }

  /** It also knows the keys that were noted under any of the `inherited` settings. */
  static async open(cache: string, settings: unknown, inherited: readonly unknown[] = []): Promise<Journal> {
    const pathOf = (each: unknown): string =>
      join(cache, "written", `v${JOURNAL_VERSION}`, `${keyOf(each).toString(36)}.log`);
    const journal = new Journal(pathOf(settings));
    for (const each of inherited) await journal.#read(pathOf(each), SOURCE.inherited);
    await journal.#read(pathOf(settings), SOURCE.own);
    return journal;
  }

  async #read(path: string, source: number): Promise<void> {
    if (!existsSync(path)) return;
    await readPieces(
      path,
      (byte) => byte === LF,
      ({ bytes }) => this.#keys.set(Number.parseInt(bytes.toString(), 36) || 0, source),
    );
  }

  isInherited(key: number): boolean {
    return this.#keys.get(key) === SOURCE.inherited;
  }

  has(key: number): boolean {
    return this.#keys.get(key) !== undefined;
  }

  note(key: number): void {
    if (this.has(key)) return;
    try {
      mkdirSync(dirname(this.#path), { recursive: true });
      // The line break comes first, so that a key that was cut short does not spoil the next.
      appendFileSync(this.#path, `\n${key.toString(36)}`);
    } catch (error) {
      throw fileError("write", this.#path, error);
    }
  }
}
