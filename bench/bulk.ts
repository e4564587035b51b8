// Bulk speed and memory of the command, in turns with `captionMany`, another built checkout and Python transformers.
// cutline's entrants are whole programs, start-up included. The peer is warm.
import { execFile } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { parseArgs, promisify } from "node:util";
import { median, startCaptionPeer, timed } from "./peer.js";

const USAGE =
  "bulk.ts FOLDER [--images 192] [--rounds 2] [--model default] [--threads N] [--against CHECKOUT] [--peer]";
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    images: { type: "string", default: "192" },
    rounds: { type: "string", default: "2" },
    model: { type: "string", default: "default" },
    threads: { type: "string" },
    against: { type: "string" },
    peer: { type: "boolean" },
  },
});
const [folder] = positionals;
if (!folder) throw new Error(`Usage: ${USAGE}`);
const photos = readdirSync(folder).flatMap((name) => (/\.jpe?g$/i.test(name) ? [join(folder, name)] : []));
const files = photos.sort().slice(0, Number(values.images));
if (files.length < Number(values.images)) throw new Error(`${folder} has only ${photos.length} JPEG photos`);

const PEER_PHOTOS = 8;
const SAMPLE_MS = 250;
const run = promisify(execFile);

/** A user's program, which prints what the command does. */
const LIBRARY = `
  import { Captioner } from "./dist/index.js";
  const [options, ...files] = process.argv.slice(1);
  const captioner = await Captioner.load(JSON.parse(options));
  for await (const { request, caption } of captioner.captionMany(files)) console.log(request + "\\t" + caption.text);
  await captioner.close();`;

interface Reading {
  readonly photosPerSecond: number;
  readonly cpuSeconds?: number;
  readonly megabytes?: number;
  readonly captions?: string[];
}

/** The resident memory of a process and of all those under it. */
async function megabytesUnder(root: number): Promise<number> {
  const { stdout } = await run("ps", ["-A", "-o", "pid=,ppid=,rss="]);
  const rows = stdout.split("\n").map((row) => row.trim().split(/\s+/).map(Number));
  const kilobytes = (pid: number): number =>
    rows.reduce((sum, [own, parent, rss]) => sum + (own === pid ? rss : parent === pid ? kilobytes(own) : 0), 0);
  return kilobytes(root) / 1000;
}

async function program(...args: string[]): Promise<Reading> {
  // The shell's `times` ends with the processor time of its children, theirs included.
  const running = run("sh", ["-c", '"$@" && times >&2', "sh", process.execPath, ...args, ...files]);
  const samples: Promise<number>[] = [];
  const sampler = setInterval(() => samples.push(megabytesUnder(running.child.pid as number)), SAMPLE_MS);
  const { seconds, result } = await timed(() => running).finally(() => clearInterval(sampler));
  const times = [...result.stderr.matchAll(/(\d+)m([\d.]+)s/g)].slice(-2);
  return {
    photosPerSecond: files.length / seconds,
    cpuSeconds: times.reduce((sum, [, minutes, rest]) => sum + 60 * Number(minutes) + Number(rest), 0),
    megabytes: Math.max(...(await Promise.all(samples))),
    captions: result.stdout.trimEnd().split("\n"),
  };
}

function command(checkout: string): Promise<Reading> {
  const threads = values.threads ? ["--threads", values.threads] : [];
  return program(join(checkout, "dist/cli/main.js"), "caption", "--model", values.model, ...threads);
}

function library(workers?: "auto"): Promise<Reading> {
  const options = { model: values.model, threads: Number(values.threads) || undefined, workers };
  return program("--input-type=module", "-e", LIBRARY, JSON.stringify(options));
}

const entrants: Record<string, () => Promise<Reading>> = {
  "cutline caption": () => command("."),
  captionMany: () => library(),
  'captionMany, workers "auto"': () => library("auto"),
};
const { against } = values;
if (against) entrants[against] = (): Promise<Reading> => command(against);
const peer = values.peer ? await startCaptionPeer(values.model) : undefined;
if (peer) {
  await peer.ask({ files: photos.slice(-1) });
  const batch = files.slice(0, PEER_PHOTOS);
  entrants[`transformers, a batch of ${batch.length}`] = async (): Promise<Reading> => ({
    photosPerSecond: batch.length / (await timed(() => peer.ask({ files: batch }))).seconds,
  });
}

const names = Object.keys(entrants);
const rounds: Record<string, Reading>[] = [];
for (let round = 0; round < Number(values.rounds); round++) {
  rounds.push({});
  // Every other round runs backwards, so that a drift favours nobody.
  for (const name of round % 2 ? names.toReversed() : names) rounds[round][name] = await entrants[name]();
}
peer?.close();

/** The median, and in brackets the median of its ratios to the command in the same round. */
function figure(name: string, key: Exclude<keyof Reading, "captions">): string {
  const of = (round: Record<string, Reading>, entrant: string): number => round[entrant][key] ?? Number.NaN;
  const typical = median(rounds.map((round) => of(round, name)));
  const ratio = median(rounds.map((round) => of(round, name) / of(round, names[0])));
  return Number.isNaN(typical) ? "" : `${Number(typical.toPrecision(3))} (${ratio.toFixed(2)})`;
}

console.table(
  names.map((name) => ({
    name,
    "photos a second": figure(name, "photosPerSecond"),
    "CPU seconds": figure(name, "cpuSeconds"),
    "peak MB": figure(name, "megabytes"),
    "same captions": rounds[0][name].captions?.filter((line, at) => line === rounds[0][names[0]].captions?.[at]).length,
  })),
);
