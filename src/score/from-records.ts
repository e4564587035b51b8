import { inspect } from "node:util";
import { z } from "zod";
import { CutlineError, messageOf } from "../core/errors.js";
import { normalId } from "../datasets/ids.js";
import { imagePath, isUrl, plainPath } from "../datasets/image-path.js";
import { type Asked, NOTHING_ASKED, parseAsked } from "./asked.js";
import type { Keyed } from "./match.js";
import type { Candidate, Reference, References, Side } from "./sides.js";
import type { CaptionRecord } from "./types.js";

const RECORD = z
  .object({
    id: z.union([z.number(), z.string().trim().min(1)]).optional(),
    file: z.string().min(1).optional(),
    text: z.union([z.string(), z.array(z.string())]),
    skeleton: z.array(z.string()).optional(),
    asked: z.strictObject({ words: z.unknown(), level: z.unknown(), mention: z.unknown() }).partial().optional(),
  })
  .refine(({ id, file }) => id !== undefined || file !== undefined);

export function candidateRecords(records: readonly CaptionRecord[], name: string, images = "."): Side<Candidate> {
  const rows = checked(records, name).flatMap((record, at) => {
    const keyed = keyedOf(record, `${name}[${at}]`, images);
    const rest = { failed: false, skeleton: record.skeleton, asked: askedOf(record, `${name}[${at}]`) };
    const texts = textsOf(record);
    return (texts.length > 0 ? texts : [""]).map((text) => ({ ...keyed, text, ...rest }));
  });
  return { name, rows, warnings: [] };
}

/** An image's references may come as one record or as several. */
export function referenceRecords(records: readonly CaptionRecord[], name: string, images = "."): References {
  const rows = new Map<string, Reference>();
  let empty = 0;
  for (const [at, record] of checked(records, name).entries()) {
    const keyed = keyedOf(record, `${name}[${at}]`, images);
    const key = keyed.id === undefined ? `file ${keyed.file}` : `id ${keyed.id}`;
    const row = rows.get(key) ?? { ...keyed, captions: [] };
    row.file ??= keyed.file;
    row.path ??= keyed.path;
    rows.set(key, row);
    for (const text of textsOf(record)) {
      if (text) row.captions.push(text);
      else empty++;
    }
  }
  return { name, rows: [...rows.values()], empty, warnings: [] };
}

function checked(records: readonly CaptionRecord[], name: string): readonly CaptionRecord[] {
  const refusal = (expected: string, place: string, value: unknown): CutlineError => {
    const received = inspect(value, { depth: 1, maxStringLength: 60, maxArrayLength: 3, breakLength: Infinity });
    return new CutlineError("invalid_argument", `Expected ${expected} for ${place} but received ${received}`);
  };
  if (!Array.isArray(records)) throw refusal("a path or a list of records", name, records);
  const faulty = records.findIndex((record) => !RECORD.safeParse(record).success);
  if (faulty >= 0) throw refusal("{ id or file, text, skeleton?, asked? }", `${name}[${faulty}]`, records[faulty]);
  return records;
}

function keyedOf({ id, file }: CaptionRecord, place: string, images: string): Keyed {
  const path = file === undefined || isUrl(file) ? undefined : imagePath(images, file);
  return { id: normalId(id), file: file && plainPath(file), path, place };
}

function textsOf({ text }: CaptionRecord): string[] {
  return [text].flat().map((one) => one.trim());
}

function askedOf({ asked }: CaptionRecord, place: string): Asked {
  try {
    return asked ? parseAsked(asked) : NOTHING_ASKED;
  } catch (error) {
    throw new CutlineError("invalid_controls", `${place}: ${messageOf(error)}`);
  }
}
