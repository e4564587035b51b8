import { existsSync, readFileSync } from "node:fs";
import type { RatingSummary } from "../../src/apps/rate/summary.js";
import { intervalOf, resample } from "../../src/score/bootstrap.js";
import { lineChart } from "../../src/score/charts.js";
import { meanOf } from "../../src/score/metric.js";
import { METRICS } from "../../src/score/names.js";
import { tally } from "../../src/text/vocabulary.js";
import { mean } from "../measuring.js";
import { MISSING, table } from "../report.js";
import { type Figure, GROWING, GUIDES, type Result, SAMPLES } from "./measure.js";
import { CONDITIONINGS, CORPORA, type Corpus, RUNS } from "./runs.js";

export type Results = Readonly<Record<string, Result | undefined>>;

const NAMES = { none: "Img2Cap", encoding: "SkeEncoding", decoding: "SkeDecoding", autoencoding: "SkeAE" };
const WAYS = ["none", ...CONDITIONINGS] as const;
const CAPTIONS = { web: "web-like", clean: "clean" };
const SKELETON_SIZES = [3, 4, 5, 6];

/** The paper's figures, times 100. */
const PAPER = {
  cider: { none: 100.1, encoding: 99.2, decoding: 99.51, autoencoding: 99.66 },
  gain: { encoding: "+11.0", decoding: "+0.3", autoencoding: "+6.7" },
  /** Of a first caption's words, and of a generated skeleton. */
  skeletons: { Precision: [35.75, 36.66], Recall: [24.29, 24.3], F: [28.92, 29.23] },
};

function shown(figure?: readonly number[]): string {
  const [value, low, high] = figure?.map((number) => (100 * number).toFixed(1)) ?? [];
  return value === undefined ? MISSING : `${value} (${low} to ${high})`;
}

/** What `cutline rate --json` said of a run against its Img2Cap, if it has been rated. */
function ratingsOf(run: string): RatingSummary | undefined {
  const path = new URL(`ratings/${run}.json`, import.meta.url);
  return existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : undefined;
}

function ratedGain(run: string): string {
  const { gain, interval } = ratingsOf(run) ?? {};
  return interval ? shown([gain, ...interval] as Figure) : MISSING;
}

function ratingsTable(): string {
  const percent = (share: number | null): string => (100 * (share ?? Number.NaN)).toFixed(1);
  const rows = CORPORA.flatMap((corpus) =>
    CONDITIONINGS.flatMap((way) => {
      const run = `${corpus}-${way}`;
      const summary = ratingsOf(run);
      if (!summary) return [];
      const { wins, losses, acceptable, agreement } = summary;
      const gain = `${ratedGain(run)} · *${PAPER.gain[way]}*`;
      const accepted = `${percent(acceptable.a)} against ${percent(acceptable.b)}`;
      const alpha = agreement.preference?.toFixed(2) ?? "";
      return [[CAPTIONS[corpus], NAMES[way], percent(wins), percent(losses), gain, accepted, alpha]];
    }),
  );
  return table(["captions", "against Img2Cap", "wins", "losses", "gain", "acceptable", "agreement"], rows);
}

function guidedTables({ guided }: Partial<Result> = {}): Record<string, string> {
  const text = (file: string, skeleton: string): string =>
    guided?.find((row) => row.file === file && row.skeleton === skeleton)?.text ?? MISSING;
  const growing = GROWING.map((_, last) => GROWING.slice(0, last + 1).join(" "));
  return {
    "figure-5": table(
      ["skeleton", ...SAMPLES.map((file) => `[${file}](../../samples/${file})`)],
      ["", ...GUIDES].map((guide) => [guide || "(predicted)", ...SAMPLES.map((file) => text(file, guide))]),
    ),
    "figure-7": table(
      ["skeleton", "caption"],
      growing.map((skeleton) => [skeleton, text(SAMPLES[0], skeleton)]),
    ),
  };
}

function wordsAt({ lengths = [] }: Partial<Result> = {}, size: number): number[] {
  return lengths.filter(([lemmas]) => lemmas === size).map(([, words]) => words);
}

function meanWithInterval(values: readonly number[]): string {
  if (values.length === 0) return MISSING;
  const [draws] = resample(
    [meanOf(Float64Array.from(values))],
    values.map((_, at) => [at]),
    1000,
    0,
  );
  const [low, high] = intervalOf(draws);
  return `${mean(values).toFixed(1)} (${low.toFixed(1)} to ${high.toFixed(1)})`;
}

/** Figure 6. */
export function lengthChart(results: Results): Promise<string> {
  const series = SKELETON_SIZES.map((size) => {
    const words = wordsAt(results["clean-encoding"], size);
    const counts = tally(words);
    const points = Array.from({ length: 13 }, (_, at) => ({
      x: at + 4,
      y: (100 * (counts.get(at + 4) ?? 0)) / words.length,
    }));
    return { name: `${size} lemmas`, points };
  });
  return lineChart({
    title: "Caption length by skeleton length",
    xLabel: "words in the caption",
    yLabel: "% of captions",
    series,
  });
}

/** Each generated block of README.md and docs/results.md, by its name. */
export function tablesOf(results: Results): Record<string, string> {
  const ours = (run: string, name: string): string => shown(results[run]?.figures[name]);
  const cell = (run: string, name: string, paper: number): string => `${ours(run, name)} · *${paper.toFixed(1)}*`;
  const byNetwork = (header: string[], cells: (run: string, way: (typeof WAYS)[number]) => string[]): string =>
    table(
      ["captions", "network", ...header],
      CORPORA.flatMap((corpus) => WAYS.map((way) => [CAPTIONS[corpus], NAMES[way], ...cells(`${corpus}-${way}`, way)])),
    );
  const gain = (run: string, name: string): string => (run.endsWith("none") ? "" : ours(run, `${name} gain`));
  const skeletonRows = (corpus: Corpus): string[][] =>
    Object.entries(PAPER.skeletons).map(([name, paper]) => [
      CAPTIONS[corpus],
      name === "F" ? name : name.toLowerCase(),
      ...["none", "decoding"].map((way, at) => cell(`${corpus}-${way}`, `skeleton${name}`, paper[at])),
    ]);
  const steered = results["clean-encoding"];

  return {
    rated: ratedGain("web-encoding"),
    "rated-likeliest": ratedGain("web-encoding-likeliest"),
    likeliest: table(
      ["captions", "CIDEr on Flickr8k", "gain", "gain in Visible", "gain in ratings"],
      CORPORA.map((corpus) => [
        CAPTIONS[corpus],
        ...["cider", "cider gain", "visibleShare gain"].map((name) => ours(`${corpus}-encoding`, `likeliest ${name}`)),
        ratedGain(`${corpus}-encoding-likeliest`),
      ]),
    ),
    "rated-clean": ratedGain("clean-encoding"),
    plain: ours("clean-none", "coco cider"),
    skeleton: ours("clean-encoding", "coco cider"),
    "web-cider": ours("web-encoding", "coco cider gain"),
    "clean-cider": ours("clean-encoding", "coco cider gain"),
    visible: ours("web-encoding", "flickr visibleShare gain"),
    unpaired: ours("unpaired", "coco cider"),
    guided: ours("clean-encoding", "from truth"),
    lengths: [3, 6].map((size) => meanWithInterval(wordsAt(steered, size))).join(" against "),
    person: `${ours("clean-encoding", "man")} → ${ours("clean-encoding", "manEdited")}`,
    ratings: ratingsTable(),
    samples: byNetwork(["first photo", "second", "third", "fourth"], (run) => results[run]?.samples ?? []),
    cider: byNetwork(["COCO", "gain", "Flickr8k", "gain", "gain in SPICE-lite"], (run, way) => [
      cell(run, "coco cider", PAPER.cider[way]),
      gain(run, "coco cider"),
      ours(run, "flickr cider"),
      gain(run, "flickr cider"),
      gain(run, "flickr spiceLite"),
    ]),
    discourse: byNetwork(["Visible", "gain", "Meta", "Story"], (run) =>
      METRICS.discourse.map((share) => ours(run, `flickr ${share}`)).toSpliced(1, 0, gain(run, "flickr visibleShare")),
    ),
    "table-1": table(["captions", "", "Img2Cap's nouns and verbs", "generation"], CORPORA.flatMap(skeletonRows)),
    "table-2": table(
      ["the skeleton", "CIDEr"],
      [
        ["predicted", ours("clean-encoding", "coco cider")],
        ["the nouns and verbs of Img2Cap's caption", ours("clean-encoding", "from nouns-verbs")],
        ["its nouns", ours("clean-encoding", "from nouns")],
        ["its two most salient lemmas", ours("clean-encoding", "from salient")],
      ],
    ),
    "table-4": table(
      ["", "with the image", "without"],
      [
        ["true skeleton", cell("clean-encoding", "from truth", 462.3), cell("unpaired", "from truth", 448.8)],
        ["predicted skeleton", cell("clean-encoding", "coco cider", 99.2), cell("unpaired", "coco cider", 91.43)],
      ],
    ),
    ...guidedTables(steered),
    "figure-6": table(
      ["lemmas", "captions", "mean words"],
      SKELETON_SIZES.map((size) => {
        const words = wordsAt(steered, size);
        return [String(size), String(words.length), words.length > 0 ? mean(words).toFixed(1) : MISSING];
      }),
    ),
    man: table(
      ["Img2Cap", "SkeEncoding", 'SkeEncoding, "person" for "man"'],
      [[cell("clean-none", "man", 1.3), ours("clean-encoding", "man"), cell("clean-encoding", "manEdited", 0.7)]],
    ),
    training: table(
      ["run", "epochs", "minutes", "dev loss after each fifth"],
      Object.entries(RUNS).map(([run, { epochs }]) => {
        const { minutes = MISSING, devLosses = [] } = results[run] ?? {};
        const losses = devLosses.slice(1).map((loss) => loss.toFixed(3));
        return [run, String(epochs), String(minutes), losses.join(", ")];
      }),
    ),
  };
}
