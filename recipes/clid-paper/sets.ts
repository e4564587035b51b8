import { readFileSync } from "node:fs";
import { join } from "node:path";
import { paragraphOf, textsOf } from "../coco-texts.js";
import { compactPhotos } from "../compact/photos.js";
import { type DevPhoto, devPhotos, flickrDev, paragraphDev, starterDev } from "../measuring.js";
import type { Places } from "../report.js";

/** One of the paper's three tasks. */
export interface Task {
  readonly title: string;
  readonly paragraph: boolean;
  readonly levels: number;
  /** How many dev photos are captioned at each level. */
  readonly photosALevel: number;
  /** How many texts every final model learns from, repeats included. */
  readonly visits: number;
  /** The most self-generated texts for a photo. */
  readonly count: number;
  /** Each photo's `trusted` texts. Its graph is parsed from all that is `known`, in place of Visual Genome's. */
  photos(places: Places): Promise<{ path: string; trusted: readonly string[]; known: readonly string[] }[]>;
  /** Where the graphs come from, beside the parsed ones. */
  graphs(places: Places): string[];
  dev(places: Places): Promise<DevPhoto[]>;
}

const cocoGraphs = ({ data }: Places): string[] => [join(data, "coco/instances_train.json.gz")];

/** COCO photos that have five captions and a paragraph, and trust one or the other. */
function cocoPhotos(trustsParagraph: boolean): Task["photos"] {
  return async ({ data, photos }: Places) =>
    compactPhotos(data)
      .filter(({ paragraph }) => paragraphOf(paragraph).length > 0)
      .slice(0, 1500)
      .map(({ file, captions, paragraph }) => ({
        path: join(photos, file),
        trusted: trustsParagraph ? paragraphOf(paragraph) : textsOf({ captions }),
        known: textsOf({ captions, paragraph }),
      }));
}

export const TASKS: Record<string, Task> = {
  coco: {
    title: "COCO",
    paragraph: false,
    levels: 7,
    photosALevel: 50,
    visits: 21_000,
    count: 4,
    photos: cocoPhotos(false),
    graphs: cocoGraphs,
    dev: ({ data }: Places) => starterDev(data),
  },
  flickr8k: {
    title: "Flickr8k",
    paragraph: false,
    levels: 7,
    photosALevel: 50,
    visits: 12_000,
    count: 5,
    async photos({ data, photos }: Places): ReturnType<Task["photos"]> {
      const split = join(data, "flickr8k/Flickr_8k.trainImages.txt");
      const first = new Set(readFileSync(split, "utf8").split(/\s+/).slice(0, 400));
      const all = await devPhotos(join(data, "flickr8k/Flickr8k.token.txt"), join(photos, "flickr8k"), split);
      return all
        .filter(({ file }) => first.has(file))
        .map(({ path, captions }) => ({ path, trusted: textsOf({ captions }), known: textsOf({ captions }) }));
    },
    graphs: ({ photos }: Places) => [join(photos, "flickr8k")],
    dev: ({ data, photos }: Places) => flickrDev(data, photos),
  },
  paragraphs: {
    title: "Paragraphs",
    paragraph: true,
    levels: 13,
    photosALevel: 20,
    visits: 7500,
    count: 4,
    photos: cocoPhotos(true),
    graphs: cocoGraphs,
    dev: async ({ data }: Places) =>
      (await paragraphDev(data)).map((photo) => ({ ...photo, captions: photo.captions.slice(-1) })),
  },
};

export const METHODS = {
  trusted: "trusted only",
  balanced: "balanced",
  extended: "extended only",
  clid: "CLID",
};

export const RUNS = Object.keys(TASKS).flatMap((task) => Object.keys(METHODS).map((method) => `${task}-${method}`));
