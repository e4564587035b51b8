// Fetches and lays out the recipes' data. See ../README.md. Run it again to go on after a stop.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { Command, Option } from "commander";
import { writePages } from "./pages.js";
import { labelledImages } from "./photos.js";
import * as sets from "./sets.js";
import { Store } from "./store.js";

const STEPS: Record<string, (store: Store) => Promise<unknown>> = {
  labelled: (store) => store.copy(store.once(labelledImages)),
  pages: writePages,
  flickr8k: sets.writeFlickr,
  wikipedia: sets.writeWikipedia,
  discourse: sets.writeDiscourse,
  multi30k: sets.writeMulti30k,
  coco: sets.writeCoco,
  paragraphs: sets.writeParagraphs,
  graphs: sets.writeGraphs,
  spanish: sets.writeSpanish,
  italian: sets.writeItalian,
  hindi: sets.writeHindi,
};

const command = new Command("tsx recipes/data/fetch.ts")
  .argument("<DATA>", "the folder for texts and tables")
  .argument("<PHOTOS>", "the folder for images")
  .addOption(new Option("--only <names...>", "run only these steps").choices(Object.keys(STEPS)))
  .option("--clones <folder>", "read the clones in this folder, each named owner+name, and fetch only the others")
  .option("--offline", "fetch nothing")
  .parse();
const { only, clones, offline } = command.opts<{ only?: string[]; clones?: string; offline?: boolean }>();
if (clones && !existsSync(clones)) command.error(`error: there is no folder ${clones}`);
const [data, photos] = command.args.map((path) => resolve(path));
const store = new Store({ data, photos, clones, offline });

const faulty: string[] = [];
for (const [name, step] of Object.entries(STEPS)) {
  if (only && !only.includes(name)) continue;
  console.log(name);
  await store.attempt(() => step(store));
  const problems = store.problems.splice(0);
  for (const problem of problems) console.error(`  ${problem}`);
  if (problems.length > 0) faulty.push(name);
}
if (faulty.length > 0) {
  console.error(`The data is incomplete. See the messages under ${faulty.join(", ")}.`);
  process.exitCode = 1;
}
