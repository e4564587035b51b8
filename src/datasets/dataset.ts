import { dirname } from "node:path";
import type { Dataset, DatasetOptions, Entry } from "./entry.js";
import { normalId } from "./ids.js";
import { imagePath } from "./image-path.js";
import { readRows } from "./rows.js";

export type { Dataset, DatasetColumns, DatasetOptions, Entry } from "./entry.js";

export async function readDataset(path: string, options: DatasetOptions = {}): Promise<Dataset> {
  const entries = new Map<string | undefined, Entry>();
  const add = (row: Record<string, unknown>, place: string): void => {
    const id = normalId(row.image_id ?? row.id);
    const file = (row.file ?? row.file_name) as string | undefined;
    const image = file && imagePath(options.images ?? dirname(path), file);
    const fields = new Map(Object.entries(row));
    const entry = entries.get(id ?? file) ?? { id, file, path: image, captions: [], place, fields };
    const caption = row.caption ?? row.text ?? row.paragraph;
    if (typeof caption === "string" && caption.trim()) entry.captions.push(caption.trim());
    entries.set(id ?? file, entry);
  };
  for await (const { fields, line } of readRows(path, { expected: "names", matches: () => true })) {
    const row = Object.fromEntries(fields);
    for (const item of [row.images ?? row, row.annotations ?? []].flat()) add(item as never, `${path}, line ${line}`);
  }
  return { path, format: "json", entries: [...entries.values()], emptyCaptions: 0, failedRows: 0, warnings: [] };
}
