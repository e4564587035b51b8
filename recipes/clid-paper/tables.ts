import { fileURLToPath } from "node:url";
import { writeAtomic } from "../../src/core/atomic.js";
import { meanOf } from "../../src/core/mean.js";
import { intervalOf, resample } from "../../src/score/bootstrap.js";
import { scatterChart } from "../../src/score/charts.js";
import { fillResults, MISSING, table } from "../report.js";
import type { Result } from "./measure.js";
import { LEVELS, METHODS, PHOTOS_A_LEVEL, TASKS, VARIANTS } from "./sets.js";

type Results = Readonly<Record<string, Result | undefined>>;

/** A figure, as it comes out on some of the dev photos. */
type Statistic = (photos: readonly number[]) => number;

const PHOTOS = [...Array(PHOTOS_A_LEVEL).keys()];
/** From 0. */
const ALL_LEVELS = [...Array(LEVELS).keys()];
/** A level's quality counts only where at least this many captions fell in it. */
const FEWEST = 20;

/** Control precision by level and then its mean, from the supplement's Table 1. It has none for COCO. */
const PAPER = {
  "trusted only": ["100", "88", "75", "65", "66", "43", "45", "68.89"],
  CLID: ["100", "98", "94", "76", "89", "87", "90", "90.69"],
};

function inLevel({ quality }: Result, level: number, photos: readonly number[] = PHOTOS): number[] {
  return photos.flatMap((photo) => quality[level][photo] ?? []);
}

function precision(result: Result, levels: readonly number[] = ALL_LEVELS): Statistic {
  return (photos) => 100 * meanOf(levels.map((level) => inLevel(result, level, photos).length / photos.length));
}

function quality(result: Result, levels: readonly number[]): Statistic {
  return (photos) => meanOf(levels.map((level) => meanOf(inLevel(result, level, photos))));
}

function reached(...results: Result[]): number[] {
  return ALL_LEVELS.filter((level) => results.every((result) => inLevel(result, level).length >= FEWEST));
}

function withInterval(statistic: Statistic): string {
  const corpus = (photos: ArrayLike<number> = PHOTOS): number => statistic(Array.from(photos));
  const images = PHOTOS.map((photo) => [photo]);
  const [low, high] = intervalOf(resample([{ corpus, perImage: new Float64Array() }], images, 1000, 0)[0]);
  return `${statistic(PHOTOS).toFixed(1)} (${low.toFixed(1)} to ${high.toFixed(1)})`;
}

function meanPrecision(result?: Result): string {
  return result ? withInterval(precision(result)) : MISSING;
}

/** Paired by photo, over the levels that both runs reach. */
function qualityGain(one?: Result, other?: Result): string {
  if (!one || !other) return MISSING;
  const levels = reached(one, other);
  return withInterval((photos) => quality(one, levels)(photos) - quality(other, levels)(photos));
}

/** A task's runs by their titles. */
function runsOf(set: string, results: Results): [string, Result][] {
  return ["", ...Object.keys(VARIANTS)].flatMap((variant) =>
    Object.entries(METHODS).flatMap(([method, title]): [string, Result][] => {
      const result = results[`${set}-${method}${variant && `-${variant}`}`];
      return result ? [[variant ? `${title}, ${VARIANTS[variant].title}` : title, result]] : [];
    }),
  );
}

function tablesOf(set: string, results: Results): string {
  const levels = ALL_LEVELS.map((level) => String(level + 1));
  const runs = runsOf(set, results);
  const shares = (method: string): string[] => [
    `(% of ${method} data)`,
    ...(results[`${set}-${method}`]?.shares.map((share) => (100 * share).toFixed(1)) ?? []),
    "",
  ];
  const paper = Object.entries(set === "flickr8k" ? PAPER : {});
  const precisions = table(
    ["control precision, by level", ...levels, "mean"],
    [
      shares("trusted"),
      shares("extended"),
      ...runs.map(([title, result]) => [
        title,
        ...ALL_LEVELS.map((level) => precision(result, [level])(PHOTOS).toFixed(0)),
        meanPrecision(result),
      ]),
      ...paper.map(([title, cells]) => [`paper: ${title}, Flickr30k`, ...cells].map((cell) => `*${cell}*`)),
    ],
  );
  const qualities = table(
    ["SPICE-lite, by level", ...levels, "dev loss at 60%, 80% and the end"],
    runs.map(([title, result]) => [
      title,
      ...ALL_LEVELS.map((level) =>
        reached(result).includes(level) ? quality(result, [level])(PHOTOS).toFixed(1) : "–",
      ),
      result.devLosses
        .slice(-3)
        .map((loss) => loss.toFixed(2))
        .join(", "),
    ]),
  );
  return `${precisions}\n\n${qualities}\n\n![${TASKS[set].title}: control precision against SPICE-lite](clid-${set}.svg)`;
}

function plotOf(set: string, results: Results): Promise<string> {
  const series = Object.entries(METHODS).flatMap(([method, name]) => {
    const result = results[`${set}-${method}`];
    if (!result) return [];
    const points = reached(result).map((level) => {
      const x = precision(result, [level])(PHOTOS);
      // Nearer to 100, there are too many dots to number.
      return { x, y: quality(result, [level])(PHOTOS), label: x < 95 ? String(level + 1) : undefined };
    });
    return [{ name, points }];
  });
  return scatterChart({
    title: `${TASKS[set].title}: control against quality, a dot for each level`,
    xLabel: "control precision, %",
    yLabel: "SPICE-lite × 100",
    xIncludes: [100],
    series,
  });
}

export async function report(results: Results): Promise<void> {
  const folder = new URL(".", import.meta.url);
  const blocks: Record<string, string> = {};
  for (const set of Object.keys(TASKS)) {
    await writeAtomic(fileURLToPath(new URL(`clid-${set}.svg`, folder)), await plotOf(set, results));
    blocks[`clid-${set}`] = tablesOf(set, results);
  }
  for (const [name, result] of Object.entries(results)) blocks[name] = meanPrecision(result);
  for (const method of ["trusted", "extended", "balanced"]) {
    blocks[`over-${method}`] = Object.entries(TASKS)
      .map(([set, { title }]) => `${title} ${qualityGain(results[`${set}-clid`], results[`${set}-${method}`])}`)
      .join("; ");
  }
  await fillResults(folder, blocks);
}
