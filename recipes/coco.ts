import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { readTable } from "./table.js";

/** These fill a photo without being what it is about. */
const BACKDROPS = new Set(["person", "dining table"]);

export interface Photo {
  readonly file: string;
  readonly width: number;
  readonly captions: readonly string[];
  readonly paragraph?: string;
  /** The COCO categories that it shows. */
  readonly objects: readonly string[];
}

export interface Captions {
  images: { id: number; file_name: string; width: number }[];
  annotations: { image_id: number; caption: string }[];
}

export interface Paragraph {
  file_name: string;
  paragraph: string;
}

interface Instances {
  categories: { id: number; name: string }[];
  annotations: { image_id: number; category_id: number; area: number }[];
}

export function groupBy<T, K>(items: readonly T[], keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) {
    const group = groups.get(keyOf(item)) ?? [];
    groups.set(keyOf(item), group);
    group.push(item);
  }
  return groups;
}

/** A JSON file of the data folder, gzipped or not. */
export function readJson<T>(data: string, name: string): T {
  const bytes = readFileSync(join(data, name));
  return JSON.parse((name.endsWith(".gz") ? gunzipSync(bytes) : bytes).toString());
}

/** Every photo's split and width, by its file. */
export function photoIndex(data: string): Map<string, Record<"split" | "width", string>> {
  const rows = readTable<"file" | "split" | "width">(gunzipSync(readFileSync(join(data, "photos.tsv.gz"))).toString());
  return new Map(rows.map((row) => [row.file, row]));
}

/** The COCO training photos that have five captions. */
export function cocoPhotos(data: string): Photo[] {
  const { images, annotations } = readJson<Captions>(data, "coco/captions_train.json.gz");
  const instances = readJson<Instances>(data, "coco/instances_train.json.gz");
  const paragraphs = groupBy(
    readJson<Paragraph[]>(data, "paragraphs/paragraphs_train.json.gz"),
    (row) => row.file_name,
  );
  const captions = groupBy(annotations, (row) => row.image_id);
  const boxes = groupBy(
    instances.annotations.toSorted((a, b) => b.area - a.area),
    (row) => row.image_id,
  );
  const names = new Map(instances.categories.map(({ id, name }) => [id, name]));

  return images
    .map(({ id, file_name, width }) => ({
      width,
      file: file_name,
      captions: (captions.get(id) ?? []).map((row) => row.caption),
      paragraph: paragraphs.get(file_name)?.[0].paragraph,
      objects: [...new Set((boxes.get(id) ?? []).map((box) => names.get(box.category_id) as string))],
    }))
    .filter((photo) => photo.captions.length >= 5);
}

/**
 * The photos taking turns by main subject, and in their own order within one. With a `bias` of 0 any opening stretch
 * of the list is spread evenly over the subjects, and with 1 it has each as often as the whole list does.
 */
export function byTurns(photos: readonly Photo[], bias: number): Photo[] {
  const subjects = groupBy(photos, ({ objects }) => objects.find((name) => !BACKDROPS.has(name)) ?? objects[0]);
  return [...subjects.values()]
    .flatMap((group) => group.map((photo, turn) => ({ photo, turn: turn / group.length ** bias })))
    .sort((a, b) => a.turn - b.turn)
    .map(({ photo }) => photo);
}
