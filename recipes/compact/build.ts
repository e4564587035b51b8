// Rebuilds the compact model. Usage: tsx recipes/compact/build.ts DATA PHOTOS WORK [THREADS]
// See recipes/README.md. Run it again to go on after a stop.
import { join, resolve } from "node:path";
import { textsOf } from "../coco-texts.js";
import { ship, trainOnce } from "../training.js";
import { compactPhotos, PHOTOS } from "./photos.js";

const [data, images, work] = process.argv.slice(2, 5).map((path) => resolve(path));
const threads = process.argv[5] ? Number(process.argv[5]) : undefined;

const rows = (): object[] =>
  compactPhotos(data)
    .slice(0, PHOTOS)
    .flatMap((photo) => textsOf(photo).map((text) => ({ file_name: join(images, photo.file), text })));
const [out, dev] = [join(work, "compact"), join(data, "starter/captions_dev.json")];
await trainOnce(rows, { family: "compact", out, dev, epochs: 4, batch: 20, minFrequency: 5, threads });
await ship(out, "compact");
