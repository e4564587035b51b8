// Rebuilds the default model. Usage: tsx recipes/default/build.ts DATA PHOTOS WORK [THREADS]
// See recipes/README.md. Run it again to go on after a stop.
import { existsSync } from "node:fs";
import { copyFile, readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { writeAtomic } from "../../src/core/atomic.js";
import { SHORT } from "../../src/models/config.js";
import { readAdapter, writeAdapter } from "../../src/models/smolvlm/folder.js";
import { accumulate, zeroed } from "../../src/tensor/adamw.js";
import { textsOf } from "../coco-texts.js";
import { extendedOnce, ship, type Text, trainOnce } from "../training.js";
import { longestParagraphs, photosByTurns } from "./photos.js";
import { type RenderedImage, renderImages } from "./rendered/index.js";

/** Each stage goes on from the one before, through its own stretch of the photos and all the rendered images. */
const STAGES = [
  { name: "stage-1", start: 0, end: 2000, batch: 3, rate: 1.5e-3, seed: 0 },
  { name: "stage-2", start: 2000, end: 3200, batch: 4, rate: 6e-4, seed: 1 },
];
/** The stages for length learn from the photos that have a paragraph, and from this many more with a long one. */
const LONG_PARAGRAPHS = 400;
/** Paintings are made from the photos from this one on. */
const PAINTED_FROM = 3000;

const [data, photoFolder, work] = process.argv.slice(2, 5).map((path) => resolve(path));
const threads = process.argv[5] ? Number(process.argv[5]) : undefined;
const photos = photosByTurns(data).map((photo) => ({ ...photo, path: join(photoFolder, photo.file) }));

async function rendered(): Promise<RenderedImage[]> {
  const folder = join(work, "rendered");
  const list = join(folder, "list.json");
  if (!existsSync(list))
    await writeAtomic(list, JSON.stringify(await renderImages(folder, photos.slice(PAINTED_FROM))));
  return JSON.parse(await readFile(list, "utf8"));
}

function rowsOf(images: readonly { path: string; captions: readonly string[] }[]): Text[] {
  return images.flatMap(({ path, captions }) => captions.map((text) => ({ file_name: path, text })));
}

const captioned = (some: typeof photos): Text[] => rowsOf(some.map((it) => ({ path: it.path, captions: textsOf(it) })));
const shared = { dev: join(data, "starter/captions_dev.json"), epochs: 1, threads };

let from = "base";
for (const { name, start, end, ...settings } of STAGES) {
  const rows = async (): Promise<Text[]> => [...captioned(photos.slice(start, end)), ...rowsOf(await rendered())];
  await trainOnce(rows, { ...shared, ...settings, out: join(work, name), from });
  from = join(work, name);
}

// The mean of the stages' weights does better on dev photos than the last stage's own.
const stages = await Promise.all(STAGES.map(({ name }) => readAdapter(join(work, name))));
const parameters = zeroed(stages[0].parameters);
for (const stage of stages) accumulate(parameters, stage.parameters);
for (const { data } of Object.values(parameters)) data.set(data.map((total) => total / stages.length));
const training = { meanOf: stages.map((stage) => stage.training) };
await writeAdapter(join(work, "mean"), { ...stages[0], parameters, training }, "");

/** Of every eight images, the third stage has six and the last has one, since CLID's three models cost so much more. */
const share = <T>(all: readonly T[], last: boolean): T[] => all.filter((_, at) => (last ? at % 8 === 7 : at % 4 < 3));
const described = photos.filter(({ paragraph }) => paragraph);
const longest = longestParagraphs(data).slice(0, LONG_PARAGRAPHS);
const lengthRows = async (last: boolean): Promise<Text[]> => [
  ...captioned(share(described, last)),
  ...share(longest, last).map(({ file, text }) => ({ file_name: join(photoFolder, file), text })),
  ...rowsOf(share(await rendered(), last)),
];
const third = join(work, "stage-3");
await trainOnce(() => lengthRows(false), { ...shared, rate: 8e-4, seed: 2, from: join(work, "mean"), out: third });

// CLID's stage, and the same without the extended data, to measure what that adds.
const last = { ...shared, rate: 3e-4, seed: 3, from: third };
const places = { data, photos: photoFolder, work, threads };
const extended = await extendedOnce("default", captioned(share(described, true)), places);
await trainOnce(() => lengthRows(true), { ...last, extended, scoringShare: 0.3, out: join(work, "stage-4") });
await trainOnce(() => lengthRows(true), { ...last, out: join(work, "stage-4-trusted") });

// The stages for length cost short captions some CIDEr, so those stay with the mean.
const [fourth, whole] = [join(work, "stage-4"), join(work, "default")];
await writeAdapter(whole, { ...(await readAdapter(fourth)), short: true }, "");
await copyFile(join(fourth, "loss.svg"), join(whole, "loss.svg"));
await ship(whole, "default");
await ship(join(work, "mean"), `default/${SHORT}`);
