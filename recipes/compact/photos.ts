import { Random } from "../../src/core/random.js";
import { byTurns, type Captions, cocoPhotos, type Photo, readJson } from "../coco.js";

/** How many photos of the list the shipped models learn from. */
export const PHOTOS = 10_000;

/**
 * Photos in which rare subjects come a little more often than they do in COCO. Within a subject, those with Italian or
 * human Spanish captions come first, so that the multilingual model can use the same features.
 */
export function compactPhotos(data: string): Photo[] {
  const translated = new Set(
    ["it_train", "es_human_train"].flatMap((name) =>
      readJson<Captions>(data, `languages/${name}.json.gz`).images.map((image) => image.file_name),
    ),
  );
  const photos = new Random(1).shuffled(cocoPhotos(data));
  return byTurns(
    photos.sort((a, b) => Number(translated.has(b.file)) - Number(translated.has(a.file))),
    0.75,
  );
}
