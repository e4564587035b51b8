// Repeats the skeleton paper's experiments, and rewrites README.md and the figures in docs/results.md after each run.
// Usage: tsx recipes/skeleton-paper/run.ts DATA PHOTOS WORK [--only RUN,...] [--threads N]
// A run that has a file in results/ is skipped, and one that was stopped goes on from WORK.
import { fileURLToPath } from "node:url";
import { writeAtomic } from "../../src/core/atomic.js";
import { experimentArguments, fillResults, runExperiment } from "../report.js";
import { measure, type Result } from "./measure.js";
import { RUNS } from "./runs.js";
import { lengthChart, tablesOf } from "./tables.js";
import { TrainedRuns } from "./trained-runs.js";

const { only, ...places } = experimentArguments();
const trained = new TrainedRuns(places);

async function report(results: Record<string, Result>): Promise<void> {
  await fillResults(new URL(".", import.meta.url), tablesOf(results));
  if (results["clean-encoding"])
    await writeAtomic(fileURLToPath(new URL("skeleton-length.svg", import.meta.url)), await lengthChart(results));
}

const results = new URL("results/", import.meta.url);
await runExperiment({ runs: Object.keys(RUNS), results, measure: (name) => measure(trained, name), report }, only);
