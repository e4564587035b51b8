import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { writeAtomic } from "../../src/core/atomic.js";
import { compactPhotos } from "../compact/photos.js";
import { type Parallel, trainingSentences } from "./sentences.js";

/** Flickr8k training photos, with German, French and Hindi captions. */
const FLICKR_PHOTOS = 400;

/** Pairing and translating take half a minute, so the sentences are kept in `work`. */
async function allSentences(data: string, work: string): Promise<Parallel[]> {
  const path = join(work, "sentences.json");
  if (!existsSync(path)) await writeAtomic(path, JSON.stringify(trainingSentences(data)));
  return JSON.parse(await readFile(path, "utf8"));
}

/** The sentences about the first `count` COCO photos and some of Flickr8k's, and all the others. */
export async function splitSentences(
  data: string,
  work: string,
  count: number,
): Promise<{ paired: Parallel[]; others: Parallel[] }> {
  const all = await allSentences(data, work);
  const flickr = all.flatMap(({ source, file }) => (source === "multi30k" && file ? [file] : []));
  const coco = compactPhotos(data).map(({ file }) => file);
  const seen = new Set<string | undefined>([...coco.slice(0, count), ...flickr.slice(0, FLICKR_PHOTOS)]);
  return { paired: all.filter(({ file }) => seen.has(file)), others: all.filter(({ file }) => !seen.has(file)) };
}

/** A row of the parallel text that `cutline train` reads. */
export function pairedRow({ file, texts }: Parallel, photos: string): object {
  return { file_name: join(photos, file as string), ...texts };
}
