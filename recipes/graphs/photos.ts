import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { parse } from "csv-parse/sync";
import type { Detection } from "../../src/graphs/graph.js";
import { contentHash, type FeatureCache } from "../../src/models/tower.js";
import type { Values } from "../../src/tensor/tensor.js";
import { groupBy, readJson } from "../coco.js";
import { compactPhotos, PHOTOS } from "../compact/photos.js";
import { type Facts, factsOfNotation, factsOfText } from "./facts.js";

export type Part = "training" | "development" | "held-back";

export interface DescribedPhoto {
  readonly file: string;
  readonly part: Part;
  readonly detections: readonly Detection[];
  readonly hasParagraph: boolean;
  /** Its captions, and its paragraph if it has one. */
  readonly texts: readonly string[];
  readonly phrases: readonly Phrase[];
}

/** A row of FACTUAL, or one of Visual Genome's phrases. */
export interface Phrase {
  readonly file: string;
  facts(): Facts;
}

interface Instances {
  images: { id: number; file_name: string; width: number; height: number }[];
  categories: { id: number; name: string }[];
  annotations: { image_id: number; category_id: number; bbox: number[]; iscrowd: number }[];
}

function readTable(data: string, name: string): Record<string, string>[] {
  const format = name.includes(".tsv") ? { delimiter: "\t", quote: false } : {};
  return parse(gunzipSync(readFileSync(join(data, name))), { columns: true, ...format });
}

function readPhrases(data: string): Phrase[] {
  return [
    ...readTable(data, "graphs/factual.csv.gz").map((row) => ({
      file: row.file_name,
      facts: (): Facts => factsOfNotation(row.scene_graph),
    })),
    ...readTable(data, "graphs/vg_phrases.tsv.gz").map((row) => ({
      file: row.file_name,
      facts: (): Facts => factsOfText(row.phrase.toLowerCase()),
    })),
  ];
}

/** Few photos have phrases, so half of those are held back. */
function partOf(id: number, hasPhrases: boolean): Part {
  if (hasPhrases && id % 2 === 0) return "held-back";
  return id % 20 === 1 ? "development" : "training";
}

/** The compact model's photos and the others that have a paragraph, and every phrase that may be learned from. */
export function readCorpus(data: string): { photos: DescribedPhoto[]; phrases: Phrase[] } {
  const { images, categories, annotations } = readJson<Instances>(data, "coco/instances_train.json.gz");
  const names = new Map(categories.map(({ id, name }) => [id, name]));
  const byFile = new Map(images.map((image) => [image.file_name, image]));
  const boxes = groupBy(annotations, (row) => (row.iscrowd ? undefined : row.image_id));
  const barred = new Set(readTable(data, "photos.tsv.gz").flatMap((row) => (row.split === "train" ? [] : [row.file])));
  const phrases = readPhrases(data);
  const phrasesOf = groupBy(phrases, ({ file }) => file);

  const photos = compactPhotos(data).flatMap(({ file, captions, paragraph }, at): DescribedPhoto[] => {
    const image = byFile.get(file);
    if (!image || barred.has(file) || (at >= PHOTOS && !paragraph)) return [];
    const { id, width, height } = image;
    const detections = (boxes.get(id) ?? []).map(
      ({ category_id, bbox: [x, y, across, down] }): Detection => ({
        name: names.get(category_id) as string,
        box: [x / width, y / height, (x + across) / width, (y + down) / height],
      }),
    );
    const [part, texts] = [partOf(id, phrasesOf.has(file)), paragraph ? [...captions, paragraph] : captions];
    return [{ file, part, detections, hasParagraph: Boolean(paragraph), texts, phrases: phrasesOf.get(file) ?? [] }];
  });
  for (const { file, part } of photos) if (part !== "training") barred.add(file);
  return { photos, phrases: phrases.filter(({ file }) => !barred.has(file)) };
}

export function featuresOfPhoto(cache: FeatureCache, folder: string, { file }: DescribedPhoto): Promise<Values> {
  const bytes = readFileSync(join(folder, file));
  return cache.features(contentHash(bytes), () => ({ bytes, name: file }));
}
