// What the publishers of COCO, Visual Genome and Flickr8k say about each photo, and so its file and its split.
import { type Download, linesOf, type Store } from "./store.js";

const COCO: Download = {
  url: "https://s3.amazonaws.com/images.cocodataset.org/annotations/annotations_trainval2014.zip",
  md5: "0a379cfc70b0e71301e0f377548639bd",
};
const VISUAL_GENOME = "https://homes.cs.washington.edu/~ranjay/visualgenome/data/dataset";

export type Split = "train" | "dev" | "test";

/** A photo's name in `PHOTOS`, whether or not there is a copy of it. */
export interface Place {
  readonly file: string;
  readonly split: Split;
}

export interface Caption {
  readonly image_id: number;
  readonly caption: string;
}

export interface Boxes {
  readonly images: { id: number; width: number; height: number }[];
  readonly annotations: { image_id: number; category_id: number; bbox: number[]; iscrowd: number }[];
  readonly categories: { id: number; name: string }[];
}

export function cocoFile(id: number): string {
  return `coco/${String(id).padStart(12, "0")}.jpg`;
}

/** Reads a data set's lists of photos. A photo on two lists counts as on the later one, so it is held back. */
function splitsOf<Key>(
  store: Store,
  repo: string,
  lists: Partial<Record<Split, string>>,
  keysOf: (bytes: Buffer) => Key[],
): Map<Key, Split> {
  return new Map(
    (["train", "dev", "test"] as const).flatMap((split) => {
      const blob = lists[split];
      return blob ? keysOf(store.blob({ repo, blob })).map((key) => [key, split] as const) : [];
    }),
  );
}

/** The split of Karpathy and Fei-Fei (2015), by COCO's id. It trains on all but 10,000 photos. */
export function cocoSplits(store: Store): (id: number) => Split {
  const lists = {
    dev: "a39cd649d512ced08c2aa486dd4aeaf46e32e0d6",
    test: "78158f67f98a6da8963029311ac1a1ca251010c1",
  };
  const idsOf = (bytes: Buffer): number[] => linesOf(bytes).map((line) => Number(line.split(" ")[1]));
  const held = splitsOf(store, "peteanderson80/bottom-up-attention", lists, idsOf);
  return (id) => {
    // An id that is a string would be on neither list, and so be trained on.
    if (!Number.isInteger(id)) throw new Error(`Expected a COCO photo's id, but got ${JSON.stringify(id)}`);
    return held.get(id) ?? "train";
  };
}

/** The dev and test photos of Krause et al. (2017), by Visual Genome's id. */
function paragraphSplits(store: Store): Map<number, Split> {
  const lists = {
    dev: "da74336d33340a203ee38ce7700afa0327603ab9",
    test: "3225e2373ccc2412a30ab2cf8f22431b1abb2cfa",
  };
  return splitsOf(store, "chenxinpeng/im2p", lists, (bytes): number[] => JSON.parse(bytes.toString()));
}

/** It has Flickr8k's own lists beside its translations. */
export const HINDI_FLICKR = "rathiankit03/ImageCaptionHindi";

/** By the photo's name, in the order of the publisher's lists. */
export function flickrSplits(store: Store): Map<string, Split> {
  const lists = {
    train: "0173c89082966cbd724e1ad6d8b293921b6aa085",
    dev: "8f06b9a136eb856a165567846b0799065fce6bb5",
    test: "2e86fd36586083ce4ccb5c00a58c621d65591f58",
  };
  return splitsOf(store, HINDI_FLICKR, lists, linesOf);
}

export async function cocoCaptions(store: Store): Promise<Caption[]> {
  const part = (name: string): Promise<{ annotations: Caption[] }> => store.zippedJson(COCO, `captions_${name}.json`);
  return (await part("train2014")).annotations.concat((await part("val2014")).annotations);
}

export function cocoBoxes(store: Store, part: "train2014" | "val2014"): Promise<Boxes> {
  return store.zippedJson(COCO, `instances_${part}.json`);
}

export function paragraphs(store: Store): Promise<{ image_id: number; paragraph: string }[]> {
  return store.zippedJson({ url: `${VISUAL_GENOME}/paragraphs_v1.json.zip` }, "paragraphs_v1.json");
}

/** By Visual Genome's id. About half of its photos are COCO's, and those have COCO's name and split. */
export async function genomePlaces(store: Store): Promise<Map<number, Place>> {
  const images = await store.zippedJson<{ image_id: number; coco_id: number | null }[]>(
    { url: `${VISUAL_GENOME}/image_data.json.zip` },
    "image_data.json",
  );
  const [coco, own] = [store.once(cocoSplits), store.once(paragraphSplits)];
  return new Map(
    images.map(({ image_id, coco_id }) => [
      image_id,
      coco_id
        ? { file: cocoFile(coco_id), split: coco(coco_id) }
        : { file: `vg/${image_id}.jpg`, split: own.get(image_id) ?? "train" },
    ]),
  );
}
