import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Captioner, score } from "../../src/index.js";
import { countWords, levelOf } from "../../src/text/words.js";
import { candidatesOf, type DevPhoto, keptCaptions, mean, type Row, referencesOf } from "../measuring.js";
import type { Places } from "../report.js";
import { trainOnce, writeRows } from "../training.js";
import { LEVELS, PHOTOS_A_LEVEL, TASKS, VARIANTS } from "./sets.js";

/** How many texts every final model learns from, repeats included. */
const VISITS = 32_000;
/** So many of a task's dev photos, after those that are captioned, give the dev loss. */
const LOSS_PHOTOS = 200;

/** What was measured of one run. */
export interface Result {
  minutes: number;
  devLosses: number[];
  /** The share of its training texts in each level. */
  shares: number[];
  /** By level and photo: SPICE-lite times 100, or null where the caption missed the level. */
  quality: (number | null)[][];
  /** The first dev photo's, by level. */
  samples: string[];
}

/** By level, a caption of each photo, whose length is the model's own. */
export async function captionsByLevel(
  model: string,
  photos: readonly DevPhoto[],
  kept: string,
  threads?: number,
): Promise<Row[][]> {
  const captioner = await Captioner.load({ model, threads, cacheFeatures: true });
  const each = photos.flatMap((photo) => Array<DevPhoto>(LEVELS).fill(photo));
  const rows = await keptCaptions(kept, captioner, each, (_, index) => ({
    level: 1 + (index % LEVELS),
    enforce: false,
  })).finally(() => captioner.close());
  return Array.from({ length: LEVELS }, (_, at) => rows.filter(({ asked }) => asked.level === at + 1));
}

export function isInLevel({ text, asked }: Row): boolean {
  return levelOf(countWords(text)) === asked.level;
}

async function qualityOf(rows: readonly Row[]): Promise<(number | null)[]> {
  const options = { metrics: ["spice"], perImage: true, resamples: 0 } as const;
  const { perImage = [] } = await score(candidatesOf(rows), referencesOf(rows), options);
  const byFile = new Map(perImage.map(({ file, scores }) => [file, scores.spiceLite as number]));
  return rows.map((row) => (isInLevel(row) ? Number((100 * (byFile.get(row.file) as number)).toFixed(1)) : null));
}

export async function measure(places: Places, name: string): Promise<Result> {
  const [set, method, variant] = name.split("-");
  const { work, threads } = places;
  const task = TASKS[set];
  const [out, extended, dev] = [name, `${name}.extended.jsonl`, `${name}.dev.jsonl`].map((file) => join(work, file));
  const [trusted, devPhotos] = [await task.trusted(places), await task.dev(places)];
  const generated = method === "extended" || method === "clid" ? await task.generated(places) : [];
  const all = [...trusted, ...generated].map(({ file_name, text }) => ({ file_name, text }));

  if (method === "clid") await writeRows(extended, generated);
  await writeRows(
    dev,
    devPhotos
      .slice(PHOTOS_A_LEVEL, PHOTOS_A_LEVEL + LOSS_PHOTOS)
      .flatMap(({ path, captions }) => captions.map((text) => ({ file_name: path, text }))),
  );
  await trainOnce(() => (method === "extended" ? all : trusted), {
    from: "bert-tiny",
    imageSize: 160,
    epochs: VISITS / new Set(all.map(({ file_name }) => file_name)).size,
    balanceLevels: method === "balanced" || undefined,
    extended: method === "clid" ? extended : undefined,
    ...VARIANTS[variant]?.flags,
    dev,
    out,
    threads,
  });

  const captions = await captionsByLevel(out, devPhotos.slice(0, PHOTOS_A_LEVEL), `${out}.captions.jsonl`, threads);
  const quality: Result["quality"] = [];
  for (const rows of captions) quality.push(await qualityOf(rows));
  const { minutes, devLosses } = JSON.parse(readFileSync(join(out, "config.json"), "utf8")).training;
  return {
    minutes,
    devLosses,
    shares: captions.map((_, at) => mean(all.map(({ text }) => levelOf(countWords(text)) === at + 1))),
    quality,
    samples: captions.map(([{ text }]) => text),
  };
}
