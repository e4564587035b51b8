import { basename, resolve } from "node:path";
import { precisionOf } from "../models/engine.js";
import { NON_COMMERCIAL, type TrainingRecord } from "../models/folder.js";
import { lineChart, type Point } from "../score/charts.js";
import type { Checkpoint } from "./checkpoint.js";
import type { Examples } from "./examples.js";
import type { TrainOptions } from "./options.js";

export const LOSS_PLOT = "loss.svg";

/** The dev losses so far, as they are reported. */
export function devLossesOf({ devLosses }: Checkpoint): number[] {
  return devLosses.map(([, loss]) => Number(loss.toFixed(4)));
}

/** What a finished run was. It names files without their folders, which may be private. */
export function recordOf(data: string, options: TrainOptions, { train }: Examples, state: Checkpoint): TrainingRecord {
  const { data: _data, "starting weights": _weights, sources: _sources, ...settings } = state.identity;
  const devLosses = devLossesOf(state);
  return {
    data: basename(resolve(data)),
    from: basename(resolve(options.from ?? "base")),
    images: train.filter(({ path }) => path).length,
    captions: train.reduce((count, example) => count + example.texts.length, 0),
    ...(options.extended && {
      extended: basename(resolve(options.extended)),
      extendedCaptions: train.reduce((count, { extended = [] }) => count + extended.length, 0),
    }),
    steps: state.step,
    epochs: Number(((state.step * Number(settings.batch)) / train.length).toFixed(2)),
    minutes: Number((state.seconds / 60).toFixed(1)),
    ...settings,
    precision: precisionOf(options),
    devLossBefore: devLosses[0],
    devLoss: devLosses.at(-1),
    devLosses,
  };
}

/** A model folder's README: what it is, and the record of its training. */
export function cardOf(kind: string, repo: string, training: TrainingRecord): string {
  // As code and as JSON, so that a file's name stays text.
  const record = JSON.stringify(training, null, 2).replace(/^/gm, "    ");
  const terms = training.from === "multilingual" ? `\n${NON_COMMERCIAL}, and this one was trained on from it.` : "";
  return `# A cutline model

${kind} [${repo}](https://huggingface.co/${repo}) (Apache-2.0), made by \`cutline train\`.
Use it with \`cutline caption PHOTO --model THIS_FOLDER\`. \`config.json\` names the exact frozen weights that it needs.

It writes like the captions that it learned from, with their mistakes and biases, and their terms of use may apply to it.${terms}

## Training

Losses are in nats a token.

${record}

![Training and dev loss by step](${LOSS_PLOT})
`;
}

/** One step's loss is mostly noise, so neighbouring steps are averaged down to about this many points. */
const POINTS = 80;

function smoothed(losses: Checkpoint["losses"]): Point[] {
  const span = Math.ceil(losses.length / POINTS);
  const points = [];
  for (let start = 0; start < losses.length; start += span) {
    const run = losses.slice(start, start + span);
    points.push({ x: run[run.length - 1][0], y: run.reduce((total, [, loss]) => total + loss, 0) / run.length });
  }
  return points;
}

export function lossPlot({ losses, devLosses }: Checkpoint): Promise<string> {
  const series = [
    { name: "training", points: smoothed(losses) },
    { name: "dev", points: devLosses.map(([x, y]) => ({ x, y })) },
  ];
  return lineChart({
    title: "Loss",
    xLabel: "step",
    yLabel: "nats a token",
    series: series.filter(({ points }) => points.length > 0),
  });
}
