import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { Random } from "../../src/core/random.js";

/** Narrower copies lose the detail that people's own photos have. */
const MIN_WIDTH = 330;
/** These fill a photo without being what it is about. */
const BACKDROPS = new Set(["person", "dining table"]);

export interface Photo {
  readonly file: string;
  readonly captions: readonly string[];
  readonly paragraph?: string;
  /** The COCO categories that it shows. */
  readonly objects: readonly string[];
}

interface Captions {
  images: { id: number; file_name: string; width: number }[];
  annotations: { image_id: number; caption: string }[];
}

interface Instances {
  categories: { id: number; name: string }[];
  annotations: { image_id: number; category_id: number; area: number }[];
}

function groupBy<T, K>(items: readonly T[], keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]);
  return groups;
}

/**
 * The COCO training photos that have five captions, taking turns by main subject, so that any opening stretch of the
 * list is spread evenly. Within a subject, photos with a paragraph come first.
 */
export function photosByTurns(data: string): Photo[] {
  const read = <T>(name: string): T => JSON.parse(gunzipSync(readFileSync(join(data, name))).toString());
  const { images, annotations } = read<Captions>("coco/captions_train.json.gz");
  const instances = read<Instances>("coco/instances_train.json.gz");
  const paragraphs = groupBy(
    read<{ file_name: string; paragraph: string }[]>("paragraphs/paragraphs_train.json.gz"),
    (row) => row.file_name,
  );
  const captions = groupBy(annotations, (row) => row.image_id);
  const boxes = groupBy(
    instances.annotations.toSorted((a, b) => b.area - a.area),
    (row) => row.image_id,
  );
  const names = new Map(instances.categories.map(({ id, name }) => [id, name]));

  const photos = images
    .map(({ id, file_name, width }) => ({
      width,
      file: file_name,
      captions: (captions.get(id) ?? []).map((row) => row.caption),
      paragraph: paragraphs.get(file_name)?.[0].paragraph,
      objects: [...new Set((boxes.get(id) ?? []).map((box) => names.get(box.category_id) as string))],
    }))
    .filter((photo) => photo.width >= MIN_WIDTH && photo.captions.length >= 5);
  const ordered = new Random(1).shuffled(photos).sort((a, b) => Number(!a.paragraph) - Number(!b.paragraph));
  const subjects = groupBy(ordered, ({ objects }) => objects.find((name) => !BACKDROPS.has(name)) ?? objects[0]);
  return [...subjects.values()]
    .flatMap((group) => group.map((photo, turn) => ({ photo, turn })))
    .sort((a, b) => a.turn - b.turn)
    .map(({ photo }) => photo);
}
