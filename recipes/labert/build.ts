// Rebuilds the shipped LaBERT. Usage: tsx recipes/labert/build.ts DATA PHOTOS WORK [--threads N]
// See recipes/README.md. Run it again to go on after a stop.
import { join } from "node:path";
import { Random } from "../../src/core/random.js";
import { countWords, levelOf } from "../../src/text/words.js";
import { fusions } from "../../src/train/fusion.js";
import { repeatsItself } from "../../src/train/sequences.js";
import { sentencesOf } from "../../src/train/variations.js";
import { LEVELS, TASKS } from "../clid-paper/sets.js";
import type { Photo } from "../coco.js";
import { paragraphOf, textsOf } from "../coco-texts.js";
import { compactPhotos, PHOTOS } from "../compact/photos.js";
import { experimentArguments } from "../report.js";
import { expandOnce, readRows, ship, type Text, trainOnce, writeRows } from "../training.js";

/** COCO's own captions fill the levels below this one. */
const FIRST_LONG_LEVEL = 3;
/** A generated text is tuned on if this many of the selection's 50 rounds drew it. */
const KEPT_ROUNDS = 15;

const places = experimentArguments();
const { data, photos: images, work, threads } = places;

function isLong(text: string): boolean {
  const level = levelOf(countWords(text));
  return level >= FIRST_LONG_LEVEL && level <= LEVELS;
}

/** The photo's paragraph as single sentences, the fullest of each long level. */
function fused({ captions, paragraph }: Photo, random: Random): string[] {
  const texts = paragraphOf(paragraph)
    .flatMap((text) => fusions(sentencesOf(text), textsOf({ captions })[0], random))
    .filter((text) => isLong(text) && !repeatsItself(text));
  return [...new Map(texts.map((text) => [levelOf(countWords(text)), text])).values()];
}

function rowsOf(photo: Photo, index: number): Text[] {
  const texts = [...textsOf({ captions: photo.captions }), ...fused(photo, new Random(index))];
  return texts.map((text) => ({ file_name: join(images, photo.file), text }));
}

const long = await TASKS.coco.generated(places);
const described = new Set((await TASKS.coco.trusted(places)).map(({ file_name }) => file_name));
const isDescribed = ({ file }: Photo): boolean => described.has(join(images, file));
const all = compactPhotos(data);
const others = all
  .filter(({ paragraph }) => paragraphOf(paragraph).length === 0)
  .slice(0, PHOTOS - described.size)
  .flatMap(rowsOf);
const more = await expandOnce([], others, { images, count: 2, out: join(work, "labert.generated.jsonl") });

const [first, extended, out] = ["labert-clid", "labert.extended.jsonl", "labert"].map((name) => join(work, name));
await writeRows(
  extended,
  [...long, ...more].filter(({ text }) => isLong(text)),
);
const trusted = [...all.filter(isDescribed).flatMap(rowsOf), ...others];
const shared = { vocabulary: 2500, batch: 96, dev: join(data, "starter/captions_dev.json"), threads };
const start = { from: "bert-tiny", leftToRight: true, imageSize: 160 } as const;
await trainOnce(() => trusted, { ...shared, ...start, extended, scoringShare: 0.15, epochs: 38, out: first });

// The selection ends on trusted texts, of which few are long. The generated ones that it kept longest are more regular.
const kept = readRows<{ file: string; text: string; rounds: number }>(join(first, "extended-scores.jsonl"))
  .filter(({ rounds }) => rounds >= KEPT_ROUNDS)
  .map(({ file, text }) => ({ file_name: file, text }));
const short = trusted.filter(({ text }) => levelOf(countWords(text)) < FIRST_LONG_LEVEL);
await trainOnce(() => [...short, ...kept], { ...shared, from: first, epochs: 4, rate: 0.0004, out });
await ship(out, "labert");
