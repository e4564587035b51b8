// A review: the captions of one source, the marks that a person gives them, and the rules for changing either.
import { createHash } from "node:crypto";
import { constants } from "node:fs";
import { appendFile, readFile, realpath } from "node:fs/promises";
import { z } from "zod";
import { CutlineError, fileError, systemCode } from "../../core/errors.js";
import { isInside } from "../../io/disk.js";
import { jsonOrNothing } from "../../io/json.js";
import { countTokens } from "../../text/clip.js";
import { type Answer, type Change, captionsIn, type Item, type Marks, markedText, type Session } from "./protocol.js";

/** A picture and its caption, as a source holds them. */
export interface Entry extends Omit<Item, "id" | "tokens"> {
  /** Tells it from the source's other entries, now and in a later review. */
  readonly key: string;
  /** The picture's path, where it is known. */
  readonly image?: string;
}

export interface Edit extends Change {
  readonly entry: Entry;
}

/** The text that is now on disk, which is not the edit's if another program wrote one first. */
export type Outcome = string | CutlineError;

/** Where captions are kept. Calls never overlap. */
export interface Source extends Pick<Session, "kind" | "name"> {
  /** The same for each review of the same captions. */
  readonly identity: string;
  /** The real paths of the folders that hold its pictures, or of the pictures themselves. */
  readonly folders: readonly string[];
  /** Where marks outlast the review. */
  readonly marksFile?: string;
  /** Everything, as it is on disk now. */
  read(): Promise<Entry[]>;
  /** Makes each edit whose `base` is still there. */
  write(edits: readonly Edit[]): Promise<Outcome[]>;
}

export const MARKS = z.object({
  accepted: z.boolean().optional(),
  edited: z.boolean().optional(),
  review: z.boolean().optional(),
  confidence: z.number().min(0).max(1).optional(),
});

// Marks are kept as JSON lines that are only ever added to. The last line for a key counts, while `text` is still the
// digest of that entry's caption. So a caption that another program rewrites is no longer accepted.
const MARKS_VERSION = 1;
const MARKS_LINE = MARKS.extend({ version: z.int(), key: z.string(), text: z.string() });
type MarksLine = z.infer<typeof MARKS_LINE>;

const GONE = "This image is not among those that the server has open. Reload the page";
const MOST_CHARS = 100_000;

const { O_APPEND, O_CREAT, O_NOFOLLOW = 0, O_NONBLOCK = 0, O_RDONLY, O_WRONLY } = constants;

function digest(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 16);
}

/** Why a text cannot be a caption, if it cannot. */
function faultIn(text: string): string | undefined {
  if (text.length > MOST_CHARS) return `A caption may have at most ${MOST_CHARS.toLocaleString("en")} characters`;
  return /[\0\r\p{Cs}]/u.test(text) ? "The caption has a hidden character that is not text. Type it anew" : undefined;
}

/** A path past its links, if that is in one of the folders. It is asked at each use, since links can change. */
export async function confined(path: string, folders: readonly string[]): Promise<string> {
  const real = await realpath(path).catch((error) => Promise.reject(fileError("read", path, error)));
  if (folders.some((folder) => isInside(folder, real))) return real;
  throw new CutlineError("file_unreadable", `Cannot read ${path}: it leads outside the folder under review`);
}

/** For a `catch`. Anything but a CutlineError is a bug, and is thrown on. */
export function asOutcome(error: unknown): CutlineError {
  if (error instanceof CutlineError) return error;
  throw error;
}

async function readMarks(path: string): Promise<Map<string, MarksLine>> {
  const text = await readFile(path, { encoding: "utf8", flag: O_RDONLY | O_NOFOLLOW | O_NONBLOCK }).catch((error) =>
    systemCode(error) === "ENOENT" ? "" : Promise.reject(fileError("read", path, error)),
  );
  const marks = new Map<string, MarksLine>();
  // A line that a crash cut short has no last brace.
  for (const [line] of text.matchAll(/^\{.*\}$/gm)) {
    const value = jsonOrNothing(line) as Partial<MarksLine> | undefined;
    if (Number(value?.version) > MARKS_VERSION) {
      throw new CutlineError("invalid_data", `Cannot use ${path}: its format needs a newer cutline`);
    }
    const { data } = MARKS_LINE.safeParse(value);
    if (data) marks.set(data.key, data);
  }
  return marks;
}

export class Review {
  readonly source: Source;
  #entries = new Map<string, Entry>();
  #marks = new Map<string, MarksLine>();
  #lastTurn: Promise<unknown> = Promise.resolve();

  constructor(source: Source) {
    this.source = source;
  }

  /** Reads everything anew. */
  read(): Promise<Item[]> {
    return this.#inTurn(async () => {
      const { marksFile, identity } = this.source;
      if (marksFile) this.#marks = await readMarks(marksFile);
      const entries = await this.source.read();
      this.#entries = new Map(entries.map((entry) => [digest(`${identity}\0${entry.key}`), entry]));
      return this.items;
    });
  }

  /** As they were last read or written. */
  get items(): Item[] {
    return [...this.#entries].map(([id, entry]) => this.#itemOf(id, entry));
  }

  /** The real path of an item's picture. */
  async imageOf(id: string): Promise<string> {
    const { image, problem, note } = this.#entry(id);
    if (image === undefined) throw new CutlineError("file_not_found", problem ?? note ?? "The image cannot be found");
    return confined(image, this.source.folders);
  }

  change(changes: readonly Change[]): Promise<Answer[]> {
    return this.#inTurn(async () => {
      const answers = new Map<string, Answer>();
      const edits: Edit[] = [];
      for (const change of changes) {
        const entry = this.#entries.get(change.id);
        const error = entry?.problem ?? faultIn(change.text);
        if (entry && !error) edits.push({ ...change, text: change.text.trim(), entry });
        else answers.set(change.id, { error: error ?? GONE });
      }
      const outcomes = await this.source.write(edits).catch((error) => edits.map(() => asOutcome(error)));
      const made = edits.filter(({ text }, at) => outcomes[at] === text);
      const unmarked = await this.#mark(made).catch(asOutcome);
      for (const [at, { id, text, entry }] of edits.entries()) {
        const outcome = outcomes[at] === text ? (unmarked ?? text) : outcomes[at];
        if (outcome instanceof CutlineError) {
          answers.set(id, { error: outcome.message });
          continue;
        }
        // What the source knew of a caption says nothing about another.
        const now = outcome === entry.text ? entry : { ...entry, ...markedText({ text: outcome }) };
        this.#entries.set(id, now);
        answers.set(id, outcome === text ? { saved: this.#itemOf(id, now) } : { found: this.#itemOf(id, now) });
      }
      return changes.map(({ id }) => answers.get(id) as Answer);
    });
  }

  /** Resolves when every change that has begun is on disk. */
  async settled(): Promise<void> {
    await this.#lastTurn;
  }

  async #mark(edits: readonly Edit[]): Promise<undefined> {
    const { marksFile } = this.source;
    const lines = edits.map((edit) => ({
      version: MARKS_VERSION,
      key: edit.entry.key,
      ...markedText(edit),
      text: digest(edit.text),
    }));
    if (marksFile && lines.length > 0) {
      // The line break comes first, so that a line that was cut short does not spoil the next.
      const text = lines.map((line) => `\n${JSON.stringify(line)}`).join("");
      await appendFile(marksFile, text, { flag: O_WRONLY | O_APPEND | O_CREAT | O_NOFOLLOW }).catch((error) =>
        Promise.reject(fileError("write", marksFile, error)),
      );
    }
    for (const line of lines) this.#marks.set(line.key, line);
  }

  #itemOf(id: string, { key, image: _, ...entry }: Entry): Item {
    const { text } = entry;
    const line = this.#marks.get(key);
    const marks: Marks = line && line.text === digest(text) ? line : entry;
    const tokens = text ? Math.max(...captionsIn(text, this.source.kind).map(countTokens)) : 0;
    return { ...entry, ...markedText({ ...marks, text }), id, tokens };
  }

  #entry(id: string): Entry {
    const entry = this.#entries.get(id);
    if (!entry) throw new CutlineError("file_not_found", GONE);
    return entry;
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#lastTurn.then(work);
    this.#lastTurn = result.catch(() => undefined);
    return result;
  }
}
