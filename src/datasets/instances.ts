import { normalId } from "./ids.js";
import { readRows } from "./rows.js";

export interface ImageObjects {
  id: string;
  file?: string;
  /** The names of the categories that have a box, each once. */
  objects: string[];
}

export async function readInstances(path: string): Promise<ImageObjects[]> {
  const images = new Map<string | undefined, ImageObjects>();
  for await (const { fields } of readRows(path, { expected: "names", matches: () => true })) {
    const list = (name: string): Record<string, string>[] => (fields.get(name) ?? []) as Record<string, string>[];
    const names = new Map(list("categories").map(({ id, name }) => [id, name]));
    for (const { id, file_name } of list("images")) {
      images.set(normalId(id), { id: normalId(id) ?? "", file: file_name, objects: [] });
    }
    for (const { image_id, category_id } of list("annotations")) {
      const [objects, name] = [images.get(normalId(image_id))?.objects, names.get(category_id)];
      if (name && !objects?.includes(name)) objects?.push(name);
    }
  }
  return [...images.values()];
}
