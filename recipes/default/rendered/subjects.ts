import { basename } from "node:path";
import sharp from "sharp";
import type { Random } from "../../../src/core/random.js";

export interface SourcePhoto {
  readonly path: string;
  readonly captions: readonly string[];
  readonly objects: readonly string[];
}

/** A photo that an artist might have chosen, with a short, a middling and a long phrase for what it shows. */
export interface Subject {
  readonly path: string;
  readonly phrases: readonly string[];
}

export interface Raster {
  readonly width: number;
  readonly height: number;
  /** [height, width, 3] */
  readonly pixels: Uint8ClampedArray;
}

/** In order of precedence: a photo belongs to the first of these that it has. */
const THEMES = [
  "horse",
  "boat",
  "vase",
  "apple",
  "orange",
  "tie",
  "cow",
  "sheep",
  "bird",
  "umbrella",
  "dog",
  "cat",
  "elephant",
  "person",
];
const FAVOURED = new Set(["horse", "boat", "vase", "tie"]);
const TIMELESS = new Set([
  ...THEMES,
  "potted plant",
  "bowl",
  "banana",
  "dining table",
  "bench",
  "chair",
  "cup",
  "wine glass",
  "cake",
  "book",
]);
/** COCO ids of photos whose subject is lost under a brush, or whose captions are wrong. */
const REJECTED = new Set([
  4979, 18022, 60899, 61584, 82696, 107851, 113678, 115077, 121414, 134856, 136008, 136633, 170955, 180824, 183648,
  185473, 199125, 206579, 207548, 218214, 223414, 232790, 244550, 255990, 264535, 274538, 290881, 337379, 350694,
  372819, 374052, 383678, 434247, 451798, 475904, 481480, 486112, 486910, 489014, 505576, 506454, 508101, 523681,
  572850,
]);
const MODERN =
  /\b(phone|camera|selfie|video|wii|computer|laptop|tv|television|car|truck|bus|train|plane|motor|speed ?boat|ski|surf|skate|snowboard|tennis|baseball|frisbee|kite|bathroom|toilet|kitchen|sign|police|plastic|pizza|hot ?dog|donut|doughnut|light|lit\b|zoo|mirror|black and white (photo|pic|image)|cage|store|microphone|collage|baby)/i;
/** Colour does not survive the rendering, and the other words speak of the photo, make a full clause or are slips. */
const UNUSABLE =
  /\b(red|blue|green|yellow|pink|purple|brown|black|white|gr[ae]y|tan|colou?r\w*|orange(?!s)|photo\w*|picture\w*|image|close|closeup|shot|view|blurry|painting|there|this|that|it|they|he|she|has|have|can|while|as|who|very|fat|something|pretty|a bear|a hair)\b|[^a-z ,]/;
const COLOURED =
  /\b(an?|two|three|some|large|small) (?:(?:red|blue|green|yellow|pink|purple|brown|black|white|gr[ae]y)(?: and)? )+/g;
const FINITE =
  /\b(sit|stand|ride|walk|hold|pull|look|pose|wear|float|smile|graze|lay|lie|rest|jump|run|sail|stare|eat|play|make|take|contain|carry|travel|lead|move|fix|adjust|show|lean|glance|crop|drive|say|read|pet)s?\b|\b(carries|flies|goes|watches|fixes|touches)\b/;

/** A caption as a noun phrase that can follow "A painting of", if it can be made one. */
function phrase(caption: string): string | undefined {
  const words = caption
    .toLowerCase()
    .trim()
    .replace(/\s*\.$/, "")
    .replace(/\s+/g, " ")
    .replace(COLOURED, "$1 ")
    .replace(/\b(is|are) (?=\w+(ing|ed)\b|on |in )/, "");
  const usable = /^(an?|two|three|some|several|people|boats|horses) /.test(words) && !/\b(is|are)\b/.test(words);
  return usable && !UNUSABLE.test(words) && !FINITE.test(words) ? words : undefined;
}

const wordsOf = (caption: string): string[] => caption.toLowerCase().match(/[a-z]+/g) ?? [];

function phrasesOf({ captions }: SourcePhoto, counts: ReadonlyMap<string, number>): string[] | undefined {
  const length = (words: string): number => words.split(" ").length;
  const all = captions
    .flatMap((caption) => phrase(caption) ?? [])
    // A word that hardly anyone else uses is often a typing slip.
    .filter((words) => wordsOf(words).every((word) => (counts.get(word) ?? 0) >= 3))
    .sort((a, b) => length(a) - length(b));
  const heads = all.map(
    (words) =>
      words.split(/,| (?:\w+ing|in|on|with|at|near|next|by|filled|full|docked|parked|dressed|tied|perched|lined)\b/)[0],
  );
  const head = heads.find(
    (words) => length(words) >= 2 && length(words) <= 5 && !/\b(of|and|group|couple|bunch|a|very)$/.test(words),
  );
  const long = all.findLast((words) => length(words) <= 17);
  return head && long && long !== all[0] && length(all[0]) <= 10 ? [head, all[0], long] : undefined;
}

/** Takes turns by theme, so that any stretch of the list is varied. */
export function subjectsOf(photos: readonly SourcePhoto[], random: Random): Subject[] {
  const counts = new Map<string, number>();
  for (const word of photos.flatMap(({ captions }) => captions.flatMap(wordsOf)))
    counts.set(word, (counts.get(word) ?? 0) + 1);
  const seen = new Map<string, number>();
  return random
    .shuffled(photos)
    .flatMap((photo) => {
      if (REJECTED.has(Number.parseInt(basename(photo.path), 10))) return [];
      const theme = THEMES.find((name) => photo.objects.includes(name));
      const phrases = phrasesOf(photo, counts);
      if (
        !theme ||
        !phrases ||
        !photo.objects.every((name) => TIMELESS.has(name)) ||
        MODERN.test(photo.captions.join(" "))
      )
        return [];
      const turn = (seen.get(theme) ?? 0) + (FAVOURED.has(theme) ? 0.4 : 1);
      seen.set(theme, turn);
      return [{ path: photo.path, phrases, turn }];
    })
    .sort((a, b) => a.turn - b.turn);
}

export async function rasterOf(path: string, side: number, blur: number): Promise<Raster> {
  const { data, info } = await sharp(path)
    .resize(side, side, { fit: "inside" })
    .toColourspace("srgb")
    .removeAlpha()
    .normalise()
    .blur(blur)
    .raw()
    .toBuffer({ resolveWithObject: true });
  return { width: info.width, height: info.height, pixels: new Uint8ClampedArray(data) };
}

/** Brightness from 0 to 255 at the nearest pixel inside the raster. */
export function toneAt({ width, height, pixels }: Raster, x: number, y: number): number {
  const at = 3 * (Math.min(height - 1, Math.max(0, y | 0)) * width + Math.min(width - 1, Math.max(0, x | 0)));
  return 0.3 * pixels[at] + 0.59 * pixels[at + 1] + 0.11 * pixels[at + 2];
}

export const slopeAt = (raster: Raster, x: number, y: number, reach: number): [number, number] => [
  toneAt(raster, x + reach, y) - toneAt(raster, x - reach, y),
  toneAt(raster, x, y + reach) - toneAt(raster, x, y - reach),
];
