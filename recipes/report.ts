import { existsSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { writeAtomic } from "../src/core/atomic.js";
import type { Interval } from "../src/score/score.js";

export const MISSING = "not run yet";

export function table(header: readonly string[], rows: readonly (readonly string[])[]): string {
  return [header, header.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

/** Wilson's 95% interval for a share of `count` trials. */
export function wilson(share: number, count: number): Interval {
  const z = 1.96;
  const centre = share + z ** 2 / (2 * count);
  const spread = z * Math.sqrt((share * (1 - share)) / count + z ** 2 / (4 * count ** 2));
  return [centre - spread, centre + spread].map((end) => end / (1 + z ** 2 / count)) as Interval;
}

/**
 * Fills each block between `<!-- NAME -->` and `<!-- end -->`, in docs/results.md and in the README of the recipe's
 * `folder`. The prose around the blocks, with its verdicts, is left to be revised.
 */
export async function fillResults(folder: URL, blocks: Readonly<Record<string, string>>): Promise<void> {
  const fill = (block: string, name: string, gap: string): string =>
    blocks[name] ? `<!-- ${name} -->${gap}${blocks[name]}${gap}<!-- end -->` : block;
  for (const page of [new URL("../docs/results.md", import.meta.url), new URL("README.md", folder)]) {
    const text = readFileSync(page, "utf8").replace(/<!-- ([\w-]+) -->(\n?).*?<!-- end -->/gs, fill);
    await writeAtomic(fileURLToPath(page), text);
  }
}

/** Where an experiment reads and writes, and with how many threads. */
export interface Places {
  readonly data: string;
  readonly photos: string;
  readonly work: string;
  readonly threads?: number;
}

/** DATA PHOTOS WORK [--only RUN,...] [--threads N] */
export function experimentArguments(): Places & { only?: string } {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { only: { type: "string" }, threads: { type: "string" } },
  });
  const [data, photos, work] = positionals.map((path) => resolve(path));
  return { data, photos, work, threads: values.threads ? Number(values.threads) : undefined, only: values.only };
}

/** An experiment's runs, each of which leaves a file of JSON in `results`. */
export interface Experiment<Result> {
  readonly runs: readonly string[];
  readonly results: URL;
  measure(name: string): Promise<Result>;
  report(results: Record<string, Result>): Promise<void>;
}

/** Does the runs that have no result yet, or those of them that `only` lists, and reports after each. */
export async function runExperiment<Result>(experiment: Experiment<Result>, only?: string): Promise<void> {
  const { runs, results, measure } = experiment;
  const pathOf = (name: string): string => fileURLToPath(new URL(`${name}.json`, results));
  const report = (): Promise<void> => {
    const finished = runs.filter((name) => existsSync(pathOf(name)));
    return experiment.report(
      Object.fromEntries(finished.map((name) => [name, JSON.parse(readFileSync(pathOf(name), "utf8"))])),
    );
  };
  for (const name of only?.split(",") ?? runs) {
    if (!runs.includes(name)) throw new Error(`There is no run ${name}. The runs are ${runs.join(", ")}`);
    if (existsSync(pathOf(name))) continue;
    console.error(`Run ${name}`);
    await writeAtomic(pathOf(name), `${JSON.stringify(await measure(name))}\n`);
    await report();
  }
  await report();
}
