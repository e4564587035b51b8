import { appendFileSync, existsSync, mkdirSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { readDataset } from "../src/datasets/dataset.js";
import type { Caption, Captioner, Controls } from "../src/index.js";
import { type Paragraph, readJson } from "./coco.js";

/** A dev photo and its references. */
export interface DevPhoto {
  readonly file: string;
  readonly path: string;
  readonly captions: readonly string[];
}

export type Row = Caption & { file: string; asked: Controls; photo: DevPhoto };

export async function devPhotos(path: string, images?: string, split?: string): Promise<DevPhoto[]> {
  return (await readDataset(path, { images, split })).entries as DevPhoto[];
}

export function starterDev(data: string): Promise<DevPhoto[]> {
  return devPhotos(join(data, "starter/captions_dev.json"));
}

/** Those of the starter's dev photos that have a paragraph, which is put after their captions. */
export async function paragraphDev(data: string): Promise<DevPhoto[]> {
  const rows = readJson<Paragraph[]>(data, "paragraphs/paragraphs_dev.json.gz");
  const paragraphs = new Map(rows.map(({ file_name, paragraph }) => [basename(file_name), paragraph]));
  return (await starterDev(data)).flatMap((photo) => {
    const paragraph = paragraphs.get(basename(photo.file));
    return paragraph ? [{ ...photo, captions: [...photo.captions, paragraph] }] : [];
  });
}

/** The first `count` photos of one of Flickr8k's lists. */
export async function flickrPhotos(
  data: string,
  photos: string,
  list: "train" | "dev",
  count: number,
): Promise<DevPhoto[]> {
  const split = join(data, `flickr8k/Flickr_8k.${list}Images.txt`);
  const first = new Set(readFileSync(split, "utf8").split(/\s+/).slice(0, count));
  const all = await devPhotos(join(data, "flickr8k/Flickr8k.token.txt"), join(photos, "flickr8k"), split);
  return all.filter(({ file }) => first.has(file));
}

export function flickrDev(data: string, photos: string): Promise<DevPhoto[]> {
  return flickrPhotos(data, photos, "dev", 300);
}

/** Captions the photos. Results are kept in the file `path`, so a run that is stopped goes on where it was. */
export async function keptCaptions(
  path: string,
  captioner: Captioner,
  photos: readonly DevPhoto[],
  ask: (photo: DevPhoto, index: number) => Controls = () => ({}),
): Promise<Row[]> {
  mkdirSync(dirname(path), { recursive: true });
  const kept = existsSync(path) ? readFileSync(path, "utf8").trim().split("\n") : [];
  const rows: Row[] = [];
  for (const [index, photo] of photos.entries()) {
    if (!kept[index]) {
      const asked = ask(photo, index);
      kept[index] = JSON.stringify({ file: photo.file, ...(await captioner.caption(photo.path, asked)), asked });
      appendFileSync(path, `${kept[index]}\n`);
    }
    rows.push({ ...JSON.parse(kept[index]), photo });
  }
  return rows;
}

export function referencesOf(rows: readonly Row[]): { file: string; text: readonly string[] }[] {
  return rows.map(({ file, photo }) => ({ file, text: photo.captions }));
}

export function candidatesOf(rows: readonly Row[]): { file: string; text: string }[] {
  return rows.map(({ file, text }) => ({ file, text }));
}

export function mean(items: readonly (number | boolean | undefined)[]): number {
  return Number((items.reduce((total: number, item) => total + Number(item), 0) / items.length).toFixed(4));
}
