import type { Dataset, Entry } from "./entry.js";
import { plainPath } from "./image-path.js";
import { faultAt, type ImageRecord, warningOf } from "./records.js";
import { usualSplit } from "./splits.js";

/** Gathers records into one entry for each image. An id decides which image a record is about or, without one, its file. */
export function groupRecords(
  path: string,
  records: readonly ImageRecord[],
  locate: (file: string, folder?: string) => string | undefined,
  perRow = false,
): Omit<Dataset, "path" | "format"> {
  const entries: Entry[] = [];
  const rows: [ImageRecord, Entry | undefined][] = [];
  const byId = new Map<string, Entry>();
  const byFile = new Map<string, Entry>();
  const nameless: string[] = [];
  const sharedFiles = new Set<string>();
  const leaked = new Set<string>();
  let emptyCaptions = 0;
  let failedRows = 0;
  for (const record of records) {
    const { id, file, place, paragraph, fields } = record;
    if (record.failed) failedRows++;
    if (!id && !file && record.failed) {
      rows.push([record, undefined]);
      continue;
    }
    if (!id && !file) nameless.push(place);
    const key = file && plainPath(file);
    const sameFile = key ? byFile.get(key) : undefined;
    const split = usualSplit(record.split);
    let entry = (id ? byId.get(id) : undefined) ?? (id && sameFile?.id ? undefined : sameFile);
    if (!entry) {
      entry = { id, file: undefined, path: undefined, captions: [], split, paragraph, place, fields };
      entries.push(entry);
      if (file && sameFile) sharedFiles.add(file);
    }
    if (id) {
      entry.id = id;
      byId.set(id, entry);
    }
    if (file && key && !entry.file) {
      entry.file = file;
      entry.path = locate(file, record.folder);
      if (!sameFile) byFile.set(key, entry);
    } else if (entry.file && key && entry.file !== file && plainPath(entry.file) !== key) {
      throw faultAt(place, `the id ${id} is ${file} here, and ${entry.file} at ${entry.place}.`);
    }
    rows.push([record, entry]);
    entry.split ??= split;
    if (split && split !== entry.split) leaked.add(file ?? id ?? place);
    for (const caption of record.captions) {
      if (!caption) emptyCaptions++;
      else if (entry.captions.push(plain(caption)) === 1) entry.fields = fields;
    }
  }
  const warnings = [
    ...warningOf(path, "rows that name no image", nameless),
    ...warningOf(path, "files that are listed under several ids, and count once for each", [...sharedFiles]),
    ...warningOf(path, "images that are in several splits, and are kept in the first", [...leaked]),
  ];
  return { entries: perRow ? rows.map(rowEntry) : entries, emptyCaptions, failedRows, warnings };
}

/** One row's own captions, under all that the rows together say of its image. */
function rowEntry([{ captions, failed, place, fields }, image]: [ImageRecord, Entry | undefined]): Entry {
  return { ...image, captions: captions.filter(Boolean).map(plain), failed, place, fields };
}

/** Accents stored apart from their letters, and no-break spaces, look the same to whoever wrote the caption. */
function plain(caption: string): string {
  return /[\u0080-\uffff]/.test(caption) ? caption.normalize().replace(/[\u00a0\u202f]/g, " ") : caption;
}
