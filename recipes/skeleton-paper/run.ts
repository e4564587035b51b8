// Repeats the skeleton paper's experiments, and rewrites their tables in docs/results.md after each run.
// Usage: tsx recipes/skeleton-paper/run.ts DATA PHOTOS WORK [--only RUN,...] [--threads N]
// A run that has a file in results/ is skipped, and one that was stopped goes on from WORK.
import { existsSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { writeAtomic } from "../../src/core/atomic.js";
import { Lab } from "./lab.js";
import { measure } from "./measure.js";
import { RUNS } from "./runs.js";
import { lengthChart, tablesOf } from "./tables.js";

const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));
const resultPath = (name: string): string => here(`results/${name}.json`);
const DOC = here("../../docs/results.md");

/** Fills each block between `<!-- NAME -->` and `<!-- end -->`, and leaves the prose around it alone. */
async function report(): Promise<void> {
  const finished = Object.keys(RUNS).filter((name) => existsSync(resultPath(name)));
  const results = Object.fromEntries(
    finished.map((name) => [name, JSON.parse(readFileSync(resultPath(name), "utf8"))]),
  );
  const tables = tablesOf(results);
  const fill = (block: string, name: string): string =>
    tables[name] ? `<!-- ${name} -->\n${tables[name]}\n<!-- end -->` : block;
  await writeAtomic(DOC, readFileSync(DOC, "utf8").replace(/<!-- ([\w-]+) -->.*?<!-- end -->/gs, fill));
  if (results["generation-encoding"]) await writeAtomic(here("../../docs/skeleton-length.svg"), lengthChart(results));
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { only: { type: "string" }, threads: { type: "string" } },
});
const [data, photos, work] = positionals.map((path) => resolve(path));
const lab = new Lab(data, photos, work, values.threads ? Number(values.threads) : undefined);

for (const name of values.only?.split(",") ?? Object.keys(RUNS)) {
  if (!RUNS[name]) throw new Error(`There is no run ${name}. The runs are ${Object.keys(RUNS).join(", ")}`);
  if (existsSync(resultPath(name))) continue;
  console.error(`Run ${name}`);
  await writeAtomic(resultPath(name), `${JSON.stringify(await measure(lab, name))}\n`);
  await report();
}
await report();
