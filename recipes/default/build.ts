// Rebuilds the default model. Usage: tsx recipes/default/build.ts DATA PHOTOS WORK [THREADS]
// See README.md beside this file. Run it again to go on after a stop.
import { existsSync } from "node:fs";
import { copyFile, readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { runTrain } from "../../src/cli/train-run.js";
import { writeAtomic } from "../../src/core/atomic.js";
import { textsOf } from "../coco-texts.js";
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
  const [file, out] = [join(work, `${name}.jsonl`), join(work, name)];
  if (!existsSync(join(out, "config.json"))) {
    const captioned = photos.slice(start, end).map((photo) => ({ path: photo.path, captions: textsOf(photo) }));
    const rows = [...captioned, ...(await rendered())].flatMap(({ path, captions }) =>
      captions.map((text) => `${JSON.stringify({ file_name: path, text })}\n`),
    );
    await writeAtomic(file, rows);
    const dev = join(data, "starter/captions_dev.json");
    const code = await runTrain(file, { ...settings, out, from, dev, epochs: 1, threads });
    if (code !== 0) process.exit(code);
  }
  from = out;
}
for (const name of ["config.json", "adapter.safetensors", "loss.svg"]) {
  await copyFile(join(from, name), new URL(`../../models/default/${name}`, import.meta.url));
}
