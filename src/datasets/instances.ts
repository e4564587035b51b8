import { CutlineError } from "../core/errors.js";
import { cocoImages, requiredId } from "./coco.js";
import { field, isObject, jsonError, objectList, parseJson } from "./json.js";
import { readText } from "./lines.js";
import { faultAt } from "./records.js";

export interface ImageObjects {
  id: string;
  file?: string;
  /** The names of the categories that have a box, each once. */
  objects: string[];
}

/** Reads a COCO instances file. An image with no box has no objects. */
export async function readInstances(path: string): Promise<ImageObjects[]> {
  const text = await readText(path);
  let document: unknown;
  try {
    document = parseJson(text);
  } catch (error) {
    throw jsonError(path, 1, text, error);
  }
  if (!isObject(document) || objectList(document, "categories", path).length === 0) {
    throw new CutlineError("invalid_data", `${path}: expected COCO instances, with "annotations" and "categories".`);
  }
  const names = new Map<string, unknown>();
  objectList(document, "categories", path).forEach((category, i) => {
    names.set(requiredId(category, "id", `${path}, categories[${i}]`), field(category, "name"));
  });
  const images = new Map<string, ImageObjects>();
  for (const [id, { file }] of cocoImages(path, document)) images.set(id, { id, file, objects: [] });
  objectList(document, "annotations", path).forEach((box, i) => {
    const place = `${path}, annotations[${i}]`;
    const id = requiredId(box, "image_id", place);
    const category = requiredId(box, "category_id", place);
    const name = names.get(category);
    if (typeof name !== "string") throw faultAt(place, `the category ${category} has no name in "categories".`);
    const image = images.get(id) ?? { id, objects: [] };
    images.set(id, image);
    if (!image.objects.includes(name)) image.objects.push(name);
  });
  return [...images.values()];
}
