import { existsSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { writeAtomic } from "../src/core/atomic.js";

export const MISSING = "not run yet";

export function docPath(name: string): string {
  return fileURLToPath(new URL(`../docs/${name}`, import.meta.url));
}

export function table(header: readonly string[], rows: readonly (readonly string[])[]): string {
  return [header, header.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

/** Fills each block of docs/results.md between `<!-- NAME -->` and `<!-- end -->`, and leaves the prose around it alone. */
export function fillResults(blocks: Readonly<Record<string, string>>): Promise<void> {
  const path = docPath("results.md");
  const fill = (block: string, name: string): string =>
    blocks[name] ? `<!-- ${name} -->\n${blocks[name]}\n<!-- end -->` : block;
  return writeAtomic(path, readFileSync(path, "utf8").replace(/<!-- ([\w-]+) -->.*?<!-- end -->/gs, fill));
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
