// Rebuilds the default model. Usage: tsx recipes/default/build.ts DATA PHOTOS WORK [THREADS]
// See README.md beside this file. Run it again to go on after a stop.
import { existsSync } from "node:fs";
import { copyFile, readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { TrainFlags } from "../../src/cli/train.js";
import { runTrain } from "../../src/cli/train-run.js";
import { writeAtomic } from "../../src/core/atomic.js";
import { photosByTurns } from "./photos.js";
import { type RenderedImage, renderImages } from "./rendered/index.js";
import { textsOf } from "./texts.js";

/** Where each part ends in the list of photos. Paintings are made from photos that neither stage learns from. */
const FIRST_STAGE = 420;
const SECOND_STAGE = 2400;
const PAINTED_FROM = 3000;

const [data, photoFolder, work] = process.argv.slice(2, 5).map((path) => resolve(path));
const threads = process.argv[5] ? Number(process.argv[5]) : undefined;
const photos = photosByTurns(data).map((photo) => ({ ...photo, path: join(photoFolder, photo.file) }));
const captioned = (from: number, to: number): RenderedImage[] =>
  photos.slice(from, to).map((photo) => ({ path: photo.path, captions: textsOf(photo) }));

async function rendered(): Promise<RenderedImage[]> {
  const folder = join(work, "rendered");
  const list = join(folder, "list.json");
  if (!existsSync(list))
    await writeAtomic(list, JSON.stringify(await renderImages(folder, photos.slice(PAINTED_FROM))));
  return JSON.parse(await readFile(list, "utf8"));
}

async function stage(name: string, images: readonly RenderedImage[], flags: Partial<TrainFlags>): Promise<string> {
  const [file, out] = [join(work, `${name}.jsonl`), join(work, name)];
  if (existsSync(join(out, "config.json"))) return out;
  const rows = images.flatMap(({ path, captions }) =>
    captions.map((text) => `${JSON.stringify({ file_name: path, text })}\n`),
  );
  await writeAtomic(file, rows);
  const code = await runTrain(file, { out, epochs: 1, threads, ...flags });
  return code === 0 ? out : process.exit(code);
}

const first = await stage("first", captioned(0, FIRST_STAGE), {});
const second = await stage("second", [...captioned(FIRST_STAGE, SECOND_STAGE), ...(await rendered())], {
  from: first,
  dev: join(data, "starter/captions_dev.json"),
  rate: 1.2e-3,
  seed: 1,
});
for (const name of ["config.json", "adapter.safetensors", "loss.svg"]) {
  await copyFile(join(second, name), new URL(`../../models/default/${name}`, import.meta.url));
}
