import { join } from "node:path";
import { Random } from "../../src/core/random.js";
import { countWords, levelOf } from "../../src/text/words.js";
import type { CompactOptions } from "../../src/train/options.js";
import { paragraphOf, textsOf } from "../coco-texts.js";
import { compactPhotos } from "../compact/photos.js";
import { type DevPhoto, flickrDev, flickrPhotos, starterDev } from "../measuring.js";
import type { Places } from "../report.js";
import { expandOnce, type Text } from "../training.js";

/** One of the paper's tasks. */
export interface Task {
  readonly title: string;
  trusted(places: Places): Promise<Text[]>;
  generated(places: Places): Promise<Text[]>;
  dev(places: Places): Promise<DevPhoto[]>;
}

/** The COCO photos are those with a paragraph among this many, and the Flickr8k photos the first of its training list. */
const PHOTOS = { coco: 15_000, flickr8k: 2000 };
/** Five captions seldom give a text of these levels, so Flickr8k borrows as many for each as COCO has of the last. */
const BORROWED = { levels: [4, 5, 6, 7], texts: 150 };

/** The captions of the COCO photos, with their paragraphs or without. */
function cocoTexts({ data, photos }: Places, paragraphs: boolean): Text[] {
  return compactPhotos(data)
    .slice(0, PHOTOS.coco)
    .filter(({ paragraph }) => paragraphOf(paragraph).length > 0)
    .flatMap((photo) =>
      textsOf(paragraphs ? photo : { captions: photo.captions }).map((text) => ({
        file_name: join(photos, photo.file),
        text,
      })),
    );
}

async function flickrTexts({ data, photos }: Places): Promise<Text[]> {
  return (await flickrPhotos(data, photos, "train", PHOTOS.flickr8k)).flatMap(({ path, captions }) =>
    textsOf({ captions }).map((text) => ({ file_name: path, text })),
  );
}

/** Up to `count` texts for a photo, from the graph that is parsed from all that is `known` of it. */
function generatedFrom(known: readonly Text[], name: string, count: number, { photos, work }: Places): Promise<Text[]> {
  return expandOnce([], known, { images: photos, count, out: join(work, `${name}.generated.jsonl`) });
}

export const TASKS: Record<string, Task> = {
  coco: {
    title: "COCO",
    trusted: async (places: Places) => cocoTexts(places, false),
    generated: (places: Places) => generatedFrom(cocoTexts(places, true), "coco", 10, places),
    dev: ({ data }: Places) => starterDev(data),
  },
  flickr8k: {
    title: "Flickr8k",
    trusted: flickrTexts,
    async generated(places: Places): Promise<Text[]> {
      const coco = new Random(0).shuffled(await TASKS.coco.generated(places));
      const borrowed = BORROWED.levels.flatMap((level) =>
        coco.filter(({ text }) => levelOf(countWords(text)) === level).slice(0, BORROWED.texts),
      );
      return [...(await generatedFrom(await flickrTexts(places), "flickr8k", 5, places)), ...borrowed];
    },
    dev: ({ data, photos }: Places) => flickrDev(data, photos),
  },
};

export const METHODS = {
  trusted: "trusted only",
  balanced: "balanced",
  extended: "extended only",
  clid: "CLID",
};

/** Other ways to train the network, by the word that ends a run's name. */
export const VARIANTS: Record<string, { readonly title: string; readonly flags: CompactOptions }> = {
  plain: { title: "no end logit", flags: { endLogit: false } },
  sequential: { title: "left to right", flags: { leftToRight: true } },
};

export const RUNS: readonly string[] = [
  ...Object.keys(TASKS).flatMap((task) => Object.keys(METHODS).map((method) => `${task}-${method}`)),
  "flickr8k-trusted-plain",
  "flickr8k-clid-plain",
  "flickr8k-clid-sequential",
];

export const LEVELS = 7;
/** How many dev photos are captioned at each level. */
export const PHOTOS_A_LEVEL = 100;
