import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { score } from "../../src/index.js";
import { METRICS, type ScoreName } from "../../src/score/names.js";
import type { Interval } from "../../src/score/score.js";
import { skeletonOf } from "../../src/text/skeleton.js";
import { containsPhrase } from "../../src/text/words.js";
import { Skeletons, tagAll } from "../../src/train/compact/skeletons.js";
import { candidatesOf, flickrDev, type Row, referencesOf, starterDev } from "../measuring.js";
import { wilson } from "../report.js";
import { writeRows } from "../training.js";
import { MIN_FREQUENCY, RUNS, START } from "./runs.js";
import type { TrainedRuns, Training } from "./trained-runs.js";

/** A score and its 95% interval. */
export type Figure = [value: number, ...Interval];
type Figures = Record<string, Figure>;

/** What was measured of one run. */
export interface Result extends Training {
  figures: Figures;
  /** Its captions of the first Flickr8k photos. */
  samples?: string[];
  /** Captions from given skeletons, for Figures 5 and 7. */
  guided?: { file: string; skeleton: string; text: string }[];
  /** For Figure 6: the words in each dev photo's true skeleton, and in the caption written from it. */
  lengths?: [number, number][];
}

const RATED_PHOTOS = 200;
const SHOWN_PHOTOS = 4;
export const SAMPLES = ["cat.jpg", "coffee.jpg"];
export const GUIDES = ["table", "cat lay bed", "plate food", "person hold phone", "giraffe stand field"];
export const GROWING = ["cat", "sit", "top", "desk", "laptop"];

function figure(value: number = Number.NaN, interval: Interval = [Number.NaN, Number.NaN]): Figure {
  return [value, ...interval].map((number) => Number(number.toFixed(4))) as Figure;
}

async function cider(rows: readonly Row[]): Promise<Figure> {
  const { scores, intervals } = await score(candidatesOf(rows), referencesOf(rows), { metrics: ["cider"] });
  return figure(scores.cider, intervals?.cider);
}

/** Each score, and its gain over the baseline's captions of the same photos. */
async function compared(
  set: string,
  metrics: readonly ScoreName[],
  rows: readonly Row[],
  baseline: readonly Row[],
): Promise<Figures> {
  const options = { metrics: [...metrics], other: candidatesOf(baseline) };
  const { scores, intervals, comparison } = await score(candidatesOf(rows), referencesOf(rows), options);
  return Object.fromEntries(
    metrics.flatMap((metric) => [
      [`${set} ${metric}`, figure(scores[metric], intervals?.[metric])],
      [`${set} ${metric} gain`, figure(comparison?.[metric]?.difference, comparison?.[metric]?.interval)],
    ]),
  );
}

/** The share of captions that say "man", with Wilson's interval. */
function manShare(rows: readonly Row[]): Figure {
  const share = rows.filter(({ text }) => containsPhrase(text, "man")).length / rows.length;
  return figure(share, wilson(share, rows.length));
}

/** A baseline's skeleton is the nouns and verbs of its caption. */
async function skeletonScores(rows: readonly Row[]): Promise<Figures> {
  const { scores, intervals } = await score(rows, referencesOf(rows), { metrics: ["skeleton"] });
  return Object.fromEntries(METRICS.skeleton.map((name) => [name, figure(scores[name], intervals?.[name])]));
}

/** Captions the photos of `rows` again, each from another skeleton. */
function recaptioned(
  trained: TrainedRuns,
  [name, set]: readonly [string, string],
  rows: readonly Row[],
  skeletonFor: (row: Row) => readonly string[],
): Promise<Row[]> {
  const photos = rows.map(({ photo }) => photo);
  return trained.captions(name, set, photos, (_, at) => ({ skeleton: [...new Set(skeletonFor(rows[at]))] }));
}

const trueSkeleton = ({ photo }: Row): string[] => skeletonOf(photo.captions[0]);

/** Only the skeleton changes: no word is banned, as it would be under `neutral`. */
async function withPersonForMan(trained: TrainedRuns, name: string, rows: readonly Row[]): Promise<Row[]> {
  const planned = rows.filter(({ skeleton }) => skeleton.includes("man"));
  const edited = await recaptioned(trained, [name, "person"], planned, ({ skeleton }) =>
    skeleton.map((lemma) => (lemma === "man" ? "person" : lemma)),
  );
  return [...rows.filter((row) => !planned.includes(row)), ...edited];
}

/** CIDEr from each type of skeleton of Img2Cap's `drafts`. */
async function fromDrafts(trained: TrainedRuns, name: string, drafts: readonly Row[]): Promise<Figures> {
  const [known, drafted] = [trained.trainingRows("clean"), drafts].map((rows) => rows.map(({ text }) => text));
  const tags = [await tagAll(known, {}), await tagAll(drafted, {})];
  const figures: Figures = {};
  for (const type of ["nouns-verbs", "nouns", "salient"] as const) {
    const skeletons = new Skeletons(tags[0], type, MIN_FREQUENCY, tags[1]);
    figures[`from ${type}`] = await cider(
      await recaptioned(trained, [name, type], drafts, (it) => skeletons.of(it.text)),
    );
  }
  return figures;
}

async function guided(trained: TrainedRuns, name: string): Promise<Result["guided"]> {
  const asks = [
    ...SAMPLES.flatMap((file) => ["", ...GUIDES].map((skeleton) => ({ file, skeleton }))),
    ...GROWING.map((_, last) => ({ file: SAMPLES[0], skeleton: GROWING.slice(0, last + 1).join(" ") })),
  ];
  const photos = asks.map(({ file }) => {
    return { file, path: fileURLToPath(new URL(`../../samples/${file}`, import.meta.url)), captions: [] };
  });
  const rows = await trained.captions(name, "guided", photos, (_, at) => ({
    skeleton: asks[at].skeleton.match(/\S+/g) ?? [],
  }));
  return asks.map((ask, at) => ({ ...ask, text: rows[at].text }));
}

export async function measure(trained: TrainedRuns, name: string): Promise<Result> {
  const result: Result = { ...(await trained.training(name)), figures: {} };
  if (name === START) return result;
  const { figures } = result;
  const { data, photos, work } = trained.places;
  const { corpus, conditioning, unpaired } = RUNS[name];
  const withBaseline = async (set: string, some: Row["photo"][]): Promise<[Row[], Row[]]> => [
    await trained.captions(name, set, some),
    await trained.captions(`${corpus}-none`, set, some),
  ];

  const [coco, drafts] = await withBaseline("coco", await starterDev(data));
  Object.assign(figures, await compared("coco", ["cider"], coco, drafts));
  if (!unpaired) {
    const elsewhere = await flickrDev(data, photos);
    const [flickr, baseline] = await withBaseline("flickr", elsewhere);
    const judge = async (set: string, file: string, rows: readonly Row[]): Promise<void> => {
      Object.assign(figures, await compared(set, ["cider", "spiceLite", ...METRICS.discourse], rows, baseline));
      await writeRows(join(work, "to-rate", `${file}.jsonl`), candidatesOf(rows.slice(0, RATED_PHOTOS)));
    };
    await judge("flickr", name, flickr);
    result.samples = flickr.slice(0, SHOWN_PHOTOS).map(({ text }) => text);
    if (conditioning === "encoding") {
      const skeletons = await trained.likeliestSkeletons(name, elsewhere);
      const rows = await trained.captions(name, "likeliest", elsewhere, (_, at) => ({ skeleton: skeletons[at] }));
      await judge("likeliest", `${name}-likeliest`, rows);
    }
  }
  if (conditioning === "none" || conditioning === "decoding") Object.assign(figures, await skeletonScores(coco));
  if (corpus !== "clean") return result;

  figures.man = manShare(coco);
  if (conditioning !== "encoding") return result;
  const told = await recaptioned(trained, [name, "true"], coco, trueSkeleton);
  figures["from truth"] = await cider(told);
  if (unpaired) return result;
  figures.manEdited = manShare(await withPersonForMan(trained, name, coco));
  Object.assign(figures, await fromDrafts(trained, name, drafts));
  result.lengths = told.map(({ skeleton, words }) => [skeleton.length, words]);
  result.guided = await guided(trained, name);
  return result;
}
