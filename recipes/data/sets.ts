// Each function writes one data set's files. A row goes to the split of its photo, and a test photo's rows go nowhere.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { parse } from "csv-parse/sync";
import { stringify } from "csv-stringify/sync";
import { writeAtomic } from "../../src/core/atomic.js";
import { openWorkbook } from "../../src/io/workbook.js";
import { groupBy } from "../coco.js";
import {
  cocoAndGenomePhotos,
  concadiaImages,
  flickrPhotos,
  isStarter,
  type SizedPhoto,
  wikipediaPhotos,
} from "./photos.js";
import {
  type Boxes,
  type Caption,
  cocoBoxes,
  cocoCaptions,
  cocoFile,
  cocoSplits,
  flickrSplits,
  genomePlaces,
  HINDI_FLICKR,
  paragraphs,
  type Split,
} from "./publishers.js";
import { linesOf, type Store } from "./store.js";

/** Writes the captions of the photos that `keeps` allows, in COCO's format. */
async function writeCaptions(
  store: Store,
  name: string,
  captions: readonly Caption[],
  keeps: (split: Split, photo?: SizedPhoto) => boolean,
): Promise<void> {
  const [photos, splits] = [await store.once(cocoAndGenomePhotos), store.once(cocoSplits)];
  const kept = captions.filter(({ image_id }) => keeps(splits(image_id), photos.get(cocoFile(image_id))));
  const annotations = kept
    .sort((a, b) => a.image_id - b.image_id)
    .map(({ image_id, caption }, at) => ({ id: at + 1, image_id, caption: caption.trim() }));
  const images = [...new Set(kept.map(({ image_id }) => image_id))].map((id) => {
    const { width, height } = photos.get(cocoFile(id)) ?? {};
    return { id, file_name: cocoFile(id), width, height };
  });
  await store.write(name, JSON.stringify({ images, annotations }));
}

function isTrain(split: Split): boolean {
  return split === "train";
}

function isDevWithPhoto(split: Split, photo?: SizedPhoto): boolean {
  return split === "dev" && photo !== undefined;
}

interface ScaledBoxes {
  readonly rows: { id: number; photo: SizedPhoto; boxes: object[] }[];
  readonly categories: Boxes["categories"];
}

/** The boxes of the photos that have a copy, scaled to it. Outlines are left out, so `area` is the box's. */
function scaledBoxes({ images, annotations, categories }: Boxes, photos: ReadonlyMap<string, SizedPhoto>): ScaledBoxes {
  const boxes = groupBy(annotations, (box) => box.image_id);
  const rounded = (value: number): number => Number(value.toFixed(1));
  const rows = images.flatMap(({ id, width, height }) => {
    const photo = photos.get(cocoFile(id));
    if (!photo) return [];
    const scales = [photo.width / width, photo.height / height];
    const scaled = (boxes.get(id) ?? []).map(({ category_id, bbox: original, iscrowd }) => {
      const bbox = original.map((value, at) => rounded(value * scales[at % 2]));
      return { image_id: id, category_id, bbox, area: rounded(bbox[2] * bbox[3]), iscrowd };
    });
    return [{ id, photo, boxes: scaled }];
  });
  return { rows, categories: categories.map(({ id, name }) => ({ id, name })) };
}

export async function writeCoco(store: Store): Promise<void> {
  const [photos, captions] = [await store.once(cocoAndGenomePhotos), await store.once(cocoCaptions)];
  const isStarterDev = (split: Split, photo?: SizedPhoto): boolean => split === "dev" && !!photo && isStarter(photo);
  await writeCaptions(store, "coco/captions_train.json.gz", captions, (split, photo) => isTrain(split) && !!photo);
  await writeCaptions(store, "coco/captions_text_only.json.gz", captions, (split, photo) => isTrain(split) && !photo);
  await writeCaptions(store, "coco/captions_dev.json", captions, isDevWithPhoto);
  await writeCaptions(store, "starter/captions_dev.json", captions, isStarterDev);
  for (const photo of photos.values()) {
    if (!photo.file.startsWith("coco/") || !isStarterDev(photo.split, photo)) continue;
    const bytes = readFileSync(join(store.options.photos, photo.file));
    await writeAtomic(join(store.options.data, "starter", photo.file), bytes);
  }

  const { rows, categories } = scaledBoxes(await cocoBoxes(store, "train2014"), photos);
  const all = rows.concat(scaledBoxes(await cocoBoxes(store, "val2014"), photos).rows).sort((a, b) => a.id - b.id);
  for (const split of ["train", "dev"]) {
    const kept = all.filter(({ photo }) => photo.split === split);
    const images = kept.map(({ id, photo: { file, width, height } }) => ({ id, file_name: file, width, height }));
    const annotations = kept.flatMap(({ boxes }) => boxes).map((box, at) => ({ id: at + 1, ...box }));
    await store.write(`coco/instances_${split}.json.gz`, JSON.stringify({ images, annotations, categories }));
  }

  const listed = [...photos.values(), ...(await store.once(flickrPhotos)), ...(await store.once(wikipediaPhotos))];
  await store.writeTable("photos.tsv.gz", ["file", "split", "width", "height", "repo", "blob"], listed);
}

export async function writeParagraphs(store: Store): Promise<void> {
  const [photos, places] = [await store.once(cocoAndGenomePhotos), await store.once(genomePlaces)];
  const rows = (await store.once(paragraphs))
    .map(({ image_id, paragraph }) => ({ image_id, file_name: places.get(image_id)?.file ?? "", paragraph }))
    .sort((a, b) => a.image_id - b.image_id);
  for (const split of ["train", "dev"]) {
    const kept = rows.filter(({ file_name }) => photos.get(file_name)?.split === split);
    await store.write(`paragraphs/paragraphs_${split}.json.gz`, JSON.stringify(kept));
  }
}

export async function writeFlickr(store: Store): Promise<void> {
  const splits = store.once(flickrSplits);
  // This copy also has captions of its author's own photos, which are on none of the lists.
  const repo = "edwardcruzcruz/Describiendo_imagenes_keras";
  const tokens = linesOf(store.blob({ repo, blob: "4b83f171c40dbeb7bf91118642358e6f4cabd388" }));
  const kept = tokens.filter((line) => (splits.get(line.split("#")[0]) ?? "test") !== "test");
  await store.write("flickr8k/Flickr8k.token.txt", `${kept.join("\n")}\n`);
  for (const split of ["train", "dev"]) {
    const names = [...splits.keys()].filter((name) => splits.get(name) === split);
    await store.write(`flickr8k/Flickr_8k.${split}Images.txt`, `${names.join("\n")}\n`);
  }
  await store.once(flickrPhotos);
}

export async function writeWikipedia(store: Store): Promise<void> {
  const lines = store
    .once(concadiaImages)
    .map(({ filename, description }) => JSON.stringify({ file_name: `wikipedia/${filename}`, text: description.raw }));
  await store.write("wikipedia/metadata.jsonl", `${lines.sort().join("\n")}\n`);
  await store.once(wikipediaPhotos);
}

export async function writeDiscourse(store: Store): Promise<void> {
  const repo = "malihealikhani/Cross-modal_Coherence_Modeling";
  const table = store.blob({ repo, blob: "7b316b340b1b7fd84ac79a12961a7ca253223a9c" });
  const rows = parse<Record<string, string>>(table, {
    delimiter: "\t",
    quote: false,
    columns: true,
    relax_column_count: true,
  });
  const columns = ["caption", "Visible", "Subjective", "Action", "Story", "Meta", "Irrelevant"];
  await store.writeTable("discourse/clue.tsv.gz", columns, rows);
}

/** The rows about Visual Genome's training photos, each with its photo's `file_name` if there is a copy. */
async function genomeTrainingRows<Row extends Record<string, string>>(
  store: Store,
  rows: readonly Row[],
): Promise<(Row & { file_name: string })[]> {
  const [photos, places] = [await store.once(cocoAndGenomePhotos), await store.once(genomePlaces)];
  return rows.flatMap((row) => {
    const place = places.get(Number(row.image_id));
    return place?.split === "train" ? [{ ...row, file_name: photos.has(place.file) ? place.file : "" }] : [];
  });
}

export async function writeGraphs(store: Store): Promise<void> {
  const table = store.blob({ repo: "zhuang-li/FactualSceneGraph", blob: "ed5dfefcb28fc025aab6d4a9d556ce56044eb9a5" });
  const rows = await genomeTrainingRows(store, parse<Record<string, string>>(table, { columns: true }));
  await store.write("graphs/factual.csv.gz", stringify(rows, { header: true }));
  console.log("  The Visual Genome phrases of the shipped graph generator have no known public source.");
  if (!existsSync(join(store.options.data, "graphs/vg_phrases.tsv.gz"))) {
    console.log("  So this table is left without rows:");
    await store.writeTable("graphs/vg_phrases.tsv.gz", ["image_id", "file_name", "kind", "phrase"], []);
  }
}

export async function writeSpanish(store: Store): Promise<void> {
  // A copy of the workbooks of carlosGarciaHe/MS-COCO-ES.
  const repo = "AnkurMali/torch_multimodal_bilingual_lstm";
  const rule = {
    expected: "a caption column",
    matches: (names: readonly string[]): boolean => names.includes("caption"),
  };
  const read = (blob: string): Caption[] =>
    openWorkbook(`${repo}, blob ${blob}`, store.blob({ repo, blob }), rule).rows.map(({ fields }) => ({
      image_id: Number(fields.get("image_id")),
      caption: String(fields.get("caption")),
    }));
  const human = [
    "83b4dcc19b305b1fc48807c4668ac2c0761a4a9a",
    "cfdd3d39d0d959eaebbcdd571e7c4244d88dfb07",
    "e2bc3153ac04621da4663a8f6cc43e8c4b7eed18",
  ];
  await writeCaptions(store, "languages/es_human_train.json.gz", human.flatMap(read), isTrain);
  const machine = read("92726de2470896c51b2d51833cc3e376200f0634");
  await writeCaptions(store, "languages/es_machine_train.json.gz", machine, isTrain);
  await writeCaptions(store, "languages/es_machine_dev.json.gz", machine, isDevWithPhoto);
}

/** MSCOCO-it's own dev and test sets, of 6,000 photos, split again as the English captions are. */
export async function writeItalian(store: Store): Promise<void> {
  const captions = [
    "10bb120c2497dd5bf3ad85920c1d7353c549e51e",
    "0b1a449e4e368edbf89ae5e05af3303646fbbdc8",
    "0102d9888165da26ec52fa5941cac1913f6739be",
    "6fc1ae8c2abf99cbae506106c6f376ee54d41de6",
  ].flatMap((blob): Caption[] => {
    const { annotations } = JSON.parse(gunzipSync(store.blob({ repo: "crux82/mscoco-it", blob })).toString());
    // Some of its ids are strings.
    return annotations.map(({ image_id, caption }: Caption) => ({ image_id: Number(image_id), caption }));
  });
  await writeCaptions(store, "languages/it_train.json.gz", captions, isTrain);
  await writeCaptions(store, "languages/it_dev.json.gz", captions, isDevWithPhoto);
}

/** Flickr30k names a photo by the first part of its name in Flickr8k, whose split then holds. */
export async function writeMulti30k(store: Store): Promise<void> {
  const repository = store.repository("multi30k/dataset");
  const tree = repository.tree("a3d2e0d26b56f3846f66a952536ffed4e401d05a");
  const lines = (path: string): string[] => {
    const [bytes] = repository.read([tree.get(`data/task1/${path}`) as string]).values();
    return linesOf(path.endsWith(".gz") ? gunzipSync(bytes) : bytes);
  };
  const flickr = new Map(
    [...store.once(flickrSplits)].map(([name, split]) => [
      `${name.split("_")[0]}.jpg`,
      { file_name: `flickr8k/${name}`, split },
    ]),
  );
  for (const part of ["train", "val"]) {
    const [en, de, fr] = ["en", "de", "fr"].map((lang) => lines(`raw/${part}.${lang}.gz`));
    const rows = lines(`image_splits/${part}.txt`)
      .map((name, at) => ({ file_name: "", split: "train", ...flickr.get(name), en: en[at], de: de[at], fr: fr[at] }))
      .filter(({ split }) => split !== "test");
    await store.writeTable(`languages/multi30k_${part}.tsv.gz`, ["file_name", "split", "en", "de", "fr"], rows);
  }
}

export async function writeHindi(store: Store): Promise<void> {
  const splits = store.once(flickrSplits);
  const text = store.blob({ repo: HINDI_FLICKR, blob: "836f1c8ada818663135a8653094bd374c2ecf009" });
  const captions = linesOf(text).flatMap((line) => {
    const [, name, hi] = /^\ufeff?(\S+) (.*)$/.exec(line) ?? [];
    const split = splits.get(`${name}.jpg`) ?? "test";
    return split === "test" ? [] : [{ file_name: `flickr8k/${name}.jpg`, split, hi }];
  });
  await store.writeTable("languages/hi_flickr8k.tsv.gz", ["file_name", "split", "hi"], captions);

  const url =
    "https://lindat.mff.cuni.cz/repository/xmlui/bitstream/handle/11234/1-3267/hindi-visual-genome-train.txt.gz";
  // The four columns after the first are a region's box.
  const regions = linesOf(gunzipSync(await store.download({ url }))).map((line, at) => {
    const [image_id, , , , , en, hi] = line.split("\t");
    if (hi === undefined) throw new Error(`${url}, line ${at + 1}: expected seven columns`);
    return { image_id, en, hi };
  });
  const phrases = await genomeTrainingRows(store, regions);
  await store.writeTable("languages/hi_visual_genome_phrases.tsv.gz", ["image_id", "file_name", "en", "hi"], phrases);
}
