// Finds the photos of COCO, Visual Genome, Flickr8k and Concadia in public repositories. No test photo is taken.
import { basename, join } from "node:path";
import { parse } from "csv-parse/sync";
import sharp from "sharp";
import { groupBy } from "../coco.js";
import { type Label, readLines } from "../large/labels.js";
import {
  cocoCaptions,
  cocoFile,
  cocoSplits,
  flickrSplits,
  genomePlaces,
  type Place,
  paragraphs,
} from "./publishers.js";
import type { Repository } from "./repository.js";
import { type Copy, linesOf, type Store } from "./store.js";

export type Photo = Copy & Place;
export type SizedPhoto = Photo & { readonly width: number; readonly height: number };

/** Tells which photo a copy is. A text that several photos share tells nothing. */
interface Lookup {
  coco(id: number): Place | undefined;
  genome(id: number): Place | undefined;
  caption(text: string): Place | undefined;
  paragraph(text: string): Place | undefined;
}

type Tree = ReadonlyMap<string, string>;
/** An image's path in its repository, and the photo that it is. */
type Identified = [string, Place | undefined];

interface Collection {
  readonly repo: string;
  readonly commit: string;
  /** Its photos are in the starter's dev set, since they have their original size. */
  readonly starter?: boolean;
  identify(tree: Tree, lookup: Lookup, repository: Repository): Identified[];
}

function byName(pattern: RegExp, set: "coco" | "genome" = "coco"): Collection["identify"] {
  return (tree, lookup) => [...tree.keys()].map((path) => [path, lookup[set](Number(pattern.exec(path)?.[1]))]);
}

const byCocoName = byName(/COCO_(?:train|val)2014_(\d{12})\.jpg$/);

function textOf(tree: Tree, repository: Repository, path: string): string {
  return [...repository.read([tree.get(path) as string]).values()].join("");
}

/** Where two have the same photo, the earlier one's is taken. Some renamed their photos, but kept their texts. */
const COLLECTIONS: readonly Collection[] = [
  {
    repo: "minto5z/coco_yolo",
    commit: "4715f5ca05a6ffc148d4c4e5b0a131663655f2be",
    starter: true,
    identify: byName(/^coco\/images\/\w+\/(\d{12})\.jpg$/),
  },
  {
    repo: "tep-vila/MS-COCO-2014-Dataset-and-xmodal3600-captions-by-Google",
    commit: "b16cf2ba6f1e1c6865611e5577b98ae1d4dc3dde",
    identify: byCocoName,
  },
  {
    repo: "sumith2425/Image-Captioning-with-Transformers",
    commit: "f0b3354bd92e732b71caa376f89d79f3a9b77ca4",
    starter: true,
    identify: (tree, lookup, repository) =>
      ["train", "val", "test"].flatMap((part) => {
        const folder = `custom_captions_dataset/${part}`;
        const rows = parse<Record<string, string>>(textOf(tree, repository, `${folder}.csv`), { columns: true });
        return rows.map((row): Identified => [`${folder}/${row.filename}`, lookup.paragraph(row.caption)]);
      }),
  },
  {
    repo: "syf0122/COMP5329_Assignment02",
    commit: "7c1fe6ff6a8b1498e1cb85e2fa4c3870ffdfefbb",
    // Its tables do not escape the quotation marks in a caption, so they are not CSV.
    identify: (tree, lookup, repository) =>
      ["train", "test"]
        .flatMap((part) => [
          ...textOf(tree, repository, `data/${part}.csv`).matchAll(/^(\d+\.jpg),[\d ,]*"(.*)"\r?$/gm),
        ])
        .map(([, name, caption]) => [`data/data/${name}`, lookup.caption(caption)]),
  },
  {
    repo: "KaitoKidKao/Visual-Question-Answering",
    commit: "1e7a1f3b188950ff8c3e2422197663a9dfa402f0",
    identify: byCocoName,
  },
  { repo: "nsimsiri/Image-Captioning", commit: "5496cf3bad1c914a99356ba37d997669be26e3f5", identify: byCocoName },
  {
    repo: "TarteelA/CMP9137-Advanced-Machine-Learning",
    commit: "4ef90dd20bd5ceab7b68fce2cdb49e625b0c0649",
    identify: byName(/\/v7w_(\d+)\.jpg$/, "genome"),
  },
  {
    repo: "NJCinnamond/AMLFinalExam",
    commit: "06f0404d3792d01e1e99053eec2e6a11f1bae0b9",
    identify(tree, lookup, repository): Identified[] {
      const lists = [...tree].filter(([path]) => /^descriptions_train\/\d+\.txt$/.test(path));
      const texts = repository.read(lists.map(([, blob]) => blob));
      return lists.map(([path, blob]) => {
        // Two of the five must agree.
        const places = linesOf(texts.get(blob) as Buffer).map(lookup.caption);
        const agreed = places.find((place) => place && places.filter((other) => other?.file === place.file).length > 1);
        return [`images_train/${basename(path, ".txt")}.jpg`, agreed];
      });
    },
  },
];

export function isStarter({ repo }: Photo): boolean {
  return COLLECTIONS.some((collection) => collection.repo === repo && collection.starter);
}

/** Gives the one photo that has a text, or NaN. */
function ownerOf<Row extends { image_id: number }>(
  rows: readonly Row[],
  text: (row: Row) => string,
): (text: string) => number {
  const keyOf = (text: string): string => text.trim().replace(/\s+/g, " ");
  const owners = groupBy(rows, (row) => keyOf(text(row)));
  return (text) => {
    const [first, ...others] = owners.get(keyOf(text)) ?? [];
    return first && others.every(({ image_id }) => image_id === first.image_id) ? first.image_id : Number.NaN;
  };
}

async function lookupOf(store: Store): Promise<Lookup> {
  const [captions, splits, places] = [
    await store.once(cocoCaptions),
    store.once(cocoSplits),
    await store.once(genomePlaces),
  ];
  const captioned = new Set(captions.map(({ image_id }) => image_id));
  const byCaption = ownerOf(captions, (row) => row.caption);
  const byParagraph = ownerOf(await store.once(paragraphs), (row) => row.paragraph);
  const coco: Lookup["coco"] = (id) => (captioned.has(id) ? { file: cocoFile(id), split: splits(id) } : undefined);
  return {
    coco,
    genome: (id): Place | undefined => places.get(id),
    caption: (text): Place | undefined => coco(byCaption(text)),
    paragraph: (text): Place | undefined => places.get(byParagraph(text)),
  };
}

export function labelledImages(): Photo[] {
  return readLines<Label>("labels.jsonl").map(({ file_name, split, repo, blob }) => ({
    file: file_name,
    split,
    repo,
    blob,
  }));
}

/** Copies the photos of COCO and Visual Genome, and gives them by file. */
export async function cocoAndGenomePhotos(store: Store): Promise<Map<string, SizedPhoto>> {
  const lookup = await lookupOf(store);
  const labelled = new Map(store.once(labelledImages).map((image) => [image.file, image]));
  const photos = new Map<string, Photo>();
  const trained = new Map([...labelled.values()].filter(({ split }) => split === "train").map((at) => [at.blob, at]));
  for (const { repo, commit, identify } of COLLECTIONS) {
    await store.attempt(() => {
      const repository = store.repository(repo);
      const tree = repository.tree(commit);
      for (const [path, place] of identify(tree, lookup, repository)) {
        const blob = tree.get(path);
        if (!place || !blob) continue;
        if (place.split !== "train" && trained.has(blob))
          store.problems.push(
            `labels.jsonl trains on ${trained.get(blob)?.file}, the ${place.split} photo ${place.file}`,
          );
        // A labelled photo stays the copy that its label names.
        if (place.split !== "test" && !photos.has(place.file))
          photos.set(place.file, { repo, blob, ...labelled.get(place.file), ...place });
      }
    });
  }
  const sorted = [...photos.values()].sort((a, b) => (a.file < b.file ? -1 : 1));
  return new Map((await copySized(store, sorted)).map((photo) => [photo.file, photo]));
}

export function flickrPhotos(store: Store): Promise<SizedPhoto[]> {
  const repo = "RlNZLER/Image-Text-Matching";
  const tree = store.repository(repo).tree("d6335246b3c85887487ef85cc339c98927849052");
  const photos = [...store.once(flickrSplits)].flatMap(([name, split]) => {
    const blob = tree.get(`data/images/${name}`);
    if (!blob) throw new Error(`${repo} lacks the photo ${name}`);
    return split === "test" ? [] : [{ file: `flickr8k/${name}`, split, repo, blob }];
  });
  return copySized(store, photos);
}

export const CONCADIA = { repo: "elisakreiss/concadia", commit: "e39ce2dfb0e355866571e131c288d7e4dc5f2618" };

type ConcadiaImage = Record<"article_id" | "filename", string> &
  Record<"description" | "caption" | "context", { raw: string }>;

/** The 300 images of Concadia's study with readers. Their list is a script that assigns one JSON value. */
export function concadiaImages(store: Store): ConcadiaImage[] {
  const script = store.blob({ repo: CONCADIA.repo, blob: "3174bc3f3aca6befab87eb496ca47509dc4a24a3" }).toString();
  return JSON.parse(script.slice(script.indexOf("{"))).images;
}

export function wikipediaPhotos(store: Store): Promise<SizedPhoto[]> {
  const { repo, commit } = CONCADIA;
  const tree = store.repository(repo).tree(commit);
  const photos = store.once(concadiaImages).map(({ filename }): Photo => {
    const blob = tree.get(`human_subject_experiment/preregistered_experiment/images/${filename}`) as string;
    return { file: `wikipedia/${filename}`, split: "dev", repo, blob };
  });
  return copySized(store, photos);
}

async function copySized(store: Store, photos: readonly Photo[]): Promise<SizedPhoto[]> {
  const sized: SizedPhoto[] = [];
  for (const photo of await store.copy(photos)) {
    try {
      const { width, height } = await sharp(join(store.options.photos, photo.file)).metadata();
      sized.push({ ...photo, width, height });
    } catch {
      store.problems.push(`${photo.repo}: ${photo.file} is not an image, so it is left out`);
    }
  }
  return sized;
}
