// Rebuilds the compact model. Usage: tsx recipes/compact/build.ts DATA PHOTOS WORK [THREADS]
// See recipes/README.md. Run it again to go on after a stop.
import { join, resolve } from "node:path";
import type { Photo } from "../coco.js";
import { textsOf } from "../coco-texts.js";
import { extendedOnce, ship, type Text, trainOnce } from "../training.js";
import { compactPhotos, PHOTOS } from "./photos.js";

const [data, images, work] = process.argv.slice(2, 5).map((path) => resolve(path));
const threads = process.argv[5] ? Number(process.argv[5]) : undefined;

const rowsOf = (some: readonly Photo[]): Text[] =>
  some.flatMap((photo) => textsOf(photo).map((text) => ({ file_name: join(images, photo.file), text })));
const photos = compactPhotos(data);
const shared = { dev: join(data, "starter/captions_dev.json"), batch: 20, minFrequency: 5, threads };
const [first, out] = [join(work, "compact"), join(work, "compact-long")];
await trainOnce(() => rowsOf(photos.slice(0, PHOTOS)), { ...shared, family: "compact", epochs: 4, out: first });

// The stage for length has every photo with a paragraph, and enough others that it does not forget the rare subjects.
const described = photos.filter(({ paragraph }) => paragraph);
const others = photos.filter(({ paragraph }) => !paragraph).slice(0, 1500);
const extended = await extendedOnce("compact", rowsOf(described.slice(0, 1500)), {
  data,
  photos: images,
  work,
  threads,
});
const settings = { ...shared, from: first, epochs: 1.2, batch: 10, extended, scoringShare: 0.15, out };
await trainOnce(() => rowsOf([...described, ...others]), settings);
await ship(out, "compact");
