import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Captioner, score } from "../../src/index.js";
import type { Scores } from "../../src/score/names.js";
import { countWords, levelOf } from "../../src/text/words.js";
import { keptCaptions, mean, type Row, referencesOf } from "../measuring.js";
import type { Places } from "../report.js";
import { expandOnce, type Text, trainOnce } from "../training.js";
import { TASKS, type Task } from "./sets.js";

const BATCH = 32;

/** What was measured of one run. Lists are by level. */
export interface Result {
  minutes: number;
  /** The share of its training texts. */
  shares: number[];
  precision: number[];
  /** Of the captions that fell in the level. */
  quality: Scores[];
  /** The first dev photo's. */
  samples: string[];
}

async function captionsOf(task: Task, places: Places, model: string): Promise<Row[]> {
  const photos = (await task.dev(places)).slice(0, task.photosALevel);
  const captioner = await Captioner.load({ model, threads: places.threads, cacheFeatures: true });
  const each = photos.flatMap((photo) => Array<typeof photo>(task.levels).fill(photo));
  return keptCaptions(`${model}.captions.jsonl`, captioner, each, (_, index) => ({
    level: 1 + (index % task.levels),
    paragraph: task.paragraph,
    enforce: false,
  })).finally(() => captioner.close());
}

export async function measure(places: Places, name: string): Promise<Result> {
  const [set, method] = name.split("-");
  const { work, threads } = places;
  const task = TASKS[set];
  const photos = await task.photos(places);
  const [generated, out] = [`${set}.generated.jsonl`, name].map((file) => join(work, file));
  const rowsOf = (kind: "trusted" | "known"): Text[] =>
    photos.flatMap((photo) => photo[kind].map((text) => ({ file_name: photo.path, text })));
  const rows = rowsOf("trusted");

  const { paragraph, count } = task;
  const expanded = (): Promise<Text[]> =>
    expandOnce(task.graphs(places), rowsOf("known"), {
      images: places.photos,
      paragraph,
      count,
      out: generated,
      threads,
    });
  const all = method === "extended" || method === "clid" ? [...rows, ...(await expanded())] : rows;
  await trainOnce(() => (method === "extended" ? all : rows), {
    network: "labert",
    size: "tiny",
    batch: BATCH,
    epochs: task.visits / photos.length,
    balanceLevels: method === "balanced" || undefined,
    extended: method === "clid" ? generated : undefined,
    out,
    threads,
  });

  const captions = await captionsOf(task, places, out);
  const { byLevel = [] } = await score(
    captions.map(({ file, text, asked }) => ({ file, text, asked: { level: asked.level } })),
    referencesOf(captions.filter(({ asked }) => asked.level === 1)),
    { metrics: ["control", "bleu4", "meteor", "spice", "repetition"], byLevel: true, resamples: 0 },
  );
  return {
    minutes: JSON.parse(readFileSync(join(out, "config.json"), "utf8")).training.minutes,
    shares: byLevel.map(({ level }) => mean(all.map(({ text }) => levelOf(countWords(text)) === level))),
    precision: byLevel.map(({ inLevel, captions: asked }) => inLevel / asked),
    quality: byLevel.map(({ scores }) => scores),
    samples: captions.slice(0, task.levels).map(({ text }) => text),
  };
}
