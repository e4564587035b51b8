// Photos a second in bulk, in turns with Python transformers. Usage: tsx bench/bulk.ts FOLDER [ROUNDS]
// cutline is the whole command, start-up included. The peer is warm. FOLDER needs 260 JPEG photos for each round.
import { execFile } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { contestant, median, PYTHON, timed } from "./peer.js";

const [folder, rounds = "2"] = process.argv.slice(2);
if (!folder) throw new Error("Usage: bulk.ts FOLDER [ROUNDS]");
const photos = readdirSync(folder).flatMap((name) => (/\.jpe?g$/i.test(name) ? [join(folder, name)] : []));
const peer = contestant(PYTHON, "bench/caption_peer.py");
await peer.ask({ files: photos.slice(-1) });

async function command(model: string, files: readonly string[]): Promise<void> {
  await promisify(execFile)(process.execPath, ["dist/cli/main.js", "caption", "--model", model, ...files]);
}

async function oneByOne(files: readonly string[]): Promise<void> {
  for (const file of files) await peer.ask({ files: [file] });
}

const ENTRANTS: Record<string, { count: number; run(files: readonly string[]): Promise<unknown> }> = {
  transformers: { count: 8, run: oneByOne },
  default: { count: 192, run: (files) => command("default", files) },
  "transformers, batches of 8": { count: 8, run: (files) => peer.ask({ files }) },
  compact: { count: 260, run: (files) => command("compact", files) },
};
const MOST = Math.max(...Object.values(ENTRANTS).map(({ count }) => count));
if (photos.length < MOST * Number(rounds)) throw new Error(`${folder} has only ${photos.length} JPEG photos`);

const rates: Record<string, number>[] = [];
for (let round = 0; round < Number(rounds); round++) {
  rates.push({});
  for (const [name, { count, run }] of Object.entries(ENTRANTS)) {
    rates[round][name] = count / (await timed(() => run(photos.slice(round * MOST, round * MOST + count)))).seconds;
  }
}
peer.close();

const rows = Object.keys(ENTRANTS).map((name) => {
  const ratios = rates.map((round) => round[name] / round.transformers);
  return {
    name,
    "photos a second": median(rates.map((round) => round[name])).toFixed(2),
    "times as fast": median(ratios).toFixed(2),
    "in each round": ratios.map((ratio) => ratio.toFixed(2)).join(", "),
  };
});
console.table(rows);
