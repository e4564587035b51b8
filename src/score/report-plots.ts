import { countWords } from "../text/words.js";
import { barChart, lineChart, type Point, type Series, scatterChart } from "./charts.js";
import type { Pair } from "./join.js";
import { scoresByLevel } from "./levels.js";
import { LABELS, QUALITY, type ScoreName } from "./names.js";
import { QUICK_TO_TAG, type Skeletons } from "./skeleton-overlap.js";
import type { System } from "./system.js";

const MOST_BINS = 40;
/** CIDEr comes last here, since it falls to zero for captions much longer than the references. */
const ACROSS_LEVELS: readonly ScoreName[] = ["spiceLite", "meteor", "rougeL", "bleu4", ...QUALITY];

export function lengthPlot(systems: readonly System[]): string {
  const references = new Map(systems[0].pairs.map(({ image, references }) => [image, references]));
  const groups = [
    ...systems.map(({ name, pairs }) => ({ name, lengths: pairs.map(({ words }) => words) })),
    { name: "references", lengths: [...references.values()].flat().map(countWords) },
  ];
  const longest = groups.flatMap(({ lengths }) => lengths).reduce((a, b) => Math.max(a, b), 1);
  const width = Math.ceil(longest / MOST_BINS);
  const series = groups.map(({ name, lengths }) => histogram(name, lengths, width, (width - 1) / 2));
  return barChart({ title: "Caption length", xLabel: "words", yLabel: "% of captions", series }, width);
}

/** How the captions' own scores are spread, which a corpus score hides. */
export function spreadPlot(systems: readonly System[]): string | undefined {
  const quality = QUALITY.find((name) => systems[0].measures.has(name));
  if (!quality) return undefined;
  const width = quality === "cider" ? 0.25 : 0.05;
  const series = systems.map(({ name, measures }) =>
    histogram(name, [...(measures.get(quality)?.perImage ?? [])], width, width / 2),
  );
  const title = `${LABELS[quality]} of single captions`;
  return barChart({ title, xLabel: LABELS[quality], yLabel: "% of captions", series }, width);
}

/** CLID's plot where lengths were asked for. Otherwise there is no precision, and the level itself takes its axis. */
export function levelPlot(systems: readonly System[]): string | undefined {
  const quality = ACROSS_LEVELS.find((name) => systems[0].measures.has(name));
  if (!quality) return undefined;
  const asked = systems.some(({ measures }) => measures.has("controlPrecision"));
  const series = systems.map(({ name, pairs, measures }): Series => {
    const points = scoresByLevel(pairs, measures).map(({ level, scores }) => ({
      x: asked ? 100 * (scores.controlPrecision ?? Number.NaN) : level,
      y: scores[quality] ?? Number.NaN,
      label: `L${level}`,
    }));
    return { name, points };
  });
  const chart = { yLabel: LABELS[quality], yIncludes: [0], series };
  if (!asked) return lineChart({ ...chart, title: "Quality by length level", xLabel: "level", xIncludes: [1, 2] });
  const title = "Control precision against quality, for each level";
  return scatterChart({ ...chart, title, xLabel: "% of captions in the asked level", xIncludes: [0, 100] });
}

export function skeletonPlot(systems: readonly System[], skeletons: Skeletons): string {
  const series = systems.map(({ name, pairs }, at): Series => {
    // Two systems stand side by side, or one would hide the other.
    const aside = 0.3 * (at - (systems.length - 1) / 2);
    const points = sampled(pairs).map((pair) => ({ x: skeletons.ofCandidate(pair).length + aside, y: pair.words }));
    return { name, points: tally(points) };
  });
  const title = "Skeleton size against caption length";
  return scatterChart({ title, xLabel: "lemmas in the skeleton", yLabel: "words", yIncludes: [0], series });
}

/** An even sample, where too many captions would have to be tagged. */
function sampled(pairs: readonly Pair[]): readonly Pair[] {
  const stride = Math.ceil(pairs.filter(({ candidate }) => !candidate.skeleton).length / QUICK_TO_TAG) || 1;
  return pairs.filter((_, at) => at % stride === 0);
}

/** The percentage of the values in each bin. `centre` is how far a bin's middle is from its start. */
function histogram(name: string, values: readonly number[], width: number, centre: number): Series {
  const bins = tally(values.map((value) => ({ x: Math.floor(value / width) * width + centre, y: 0 })));
  return { name, points: bins.map(({ x, weight }) => ({ x, y: (100 * weight) / values.length })) };
}

function tally(points: readonly Point[]): (Point & { weight: number })[] {
  const counted = new Map<string, Point & { weight: number }>();
  for (const { x, y } of points)
    counted.set(`${x} ${y}`, { x, y, weight: (counted.get(`${x} ${y}`)?.weight ?? 0) + 1 });
  return [...counted.values()];
}
