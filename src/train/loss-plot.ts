import { lineChart, type Point } from "../score/charts.js";
import type { Checkpoint } from "./checkpoint.js";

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

export function lossPlot({ losses, devLosses }: Checkpoint): string {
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
