// Rebuilds the default model. Usage: tsx recipes/default/build.ts DATA PHOTOS WORK [THREADS]
// See recipes/README.md. Run it again to go on after a stop.
import { existsSync } from "node:fs";
import { copyFile, readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { writeAtomic } from "../../src/core/atomic.js";
import { readAdapter, writeAdapter } from "../../src/models/smolvlm/folder.js";
import { accumulate, zeroed } from "../../src/tensor/adamw.js";
import { textsOf } from "../coco-texts.js";
import { ship, trainOnce } from "../training.js";
import { photosByTurns } from "./photos.js";
import { type RenderedImage, renderImages } from "./rendered/index.js";

/** Each stage goes on from the one before, through its own stretch of the photos and all the rendered images. */
const STAGES = [
  { name: "stage-1", start: 0, end: 2000, batch: 3, rate: 1.5e-3, seed: 0 },
  { name: "stage-2", start: 2000, end: 3200, batch: 4, rate: 6e-4, seed: 1 },
];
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

let from = "base";
for (const { name, start, end, ...settings } of STAGES) {
  const rows = async (): Promise<object[]> => {
    const captioned = photos.slice(start, end).map((photo) => ({ path: photo.path, captions: textsOf(photo) }));
    return [...captioned, ...(await rendered())].flatMap(({ path, captions }) =>
      captions.map((text) => ({ file_name: path, text })),
    );
  };
  const [out, dev] = [join(work, name), join(data, "starter/captions_dev.json")];
  await trainOnce(rows, { ...settings, out, from, dev, epochs: 1, threads });
  from = out;
}

// The mean of the stages' weights does better on dev photos than the last stage's own.
const stages = await Promise.all(STAGES.map(({ name }) => readAdapter(join(work, name))));
const parameters = zeroed(stages[0].parameters);
for (const stage of stages) accumulate(parameters, stage.parameters);
for (const { data } of Object.values(parameters)) data.set(data.map((total) => total / stages.length));
const training = { meanOf: stages.map((stage) => stage.training) };
await writeAdapter(join(work, "mean"), { rank: stages[0].rank, parameters, training }, "");
await copyFile(join(from, "loss.svg"), join(work, "mean", "loss.svg"));
await ship(join(work, "mean"), "default");
