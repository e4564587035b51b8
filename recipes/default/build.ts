// Rebuilds the default model. Usage: tsx recipes/default/build.ts DATA PHOTOS WORK [THREADS]
// See README.md beside this file. Run it again to go on after a stop.
import { existsSync } from "node:fs";
import { copyFile, readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { runTrain } from "../../src/cli/train-run.js";
import { writeAtomic } from "../../src/core/atomic.js";
import { photosByTurns } from "./photos.js";
import { type RenderedImage, renderImages } from "./rendered/index.js";
import { textsOf } from "./texts.js";

/** How many photos of the list are learned from. Paintings are made from others, further down it. */
const PHOTOS = 2000;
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

const [file, out] = [join(work, "coco-and-rendered.jsonl"), join(work, "default")];
if (!existsSync(join(out, "config.json"))) {
  const captioned = photos.slice(0, PHOTOS).map((photo) => ({ path: photo.path, captions: textsOf(photo) }));
  const rows = [...captioned, ...(await rendered())].flatMap(({ path, captions }) =>
    captions.map((text) => `${JSON.stringify({ file_name: path, text })}\n`),
  );
  await writeAtomic(file, rows);
  const code = await runTrain(file, { out, dev: join(data, "starter/captions_dev.json"), epochs: 1, threads });
  if (code !== 0) process.exit(code);
}
for (const name of ["config.json", "adapter.safetensors", "loss.svg"]) {
  await copyFile(join(out, name), new URL(`../../models/default/${name}`, import.meta.url));
}
