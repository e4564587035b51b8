// Rebuilds the large model. Usage: tsx recipes/large/build.ts DATA PHOTOS WORK [THREADS] [LAST_ROUND]
// See README.md beside this file. Run it again to go on after a stop.
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import sharp from "sharp";
import { writeAtomic } from "../../src/core/atomic.js";
import { Random } from "../../src/core/random.js";
import { ship, trainOnce } from "../training.js";
import { type Correction, type Label, pathOf, type Row, readLines } from "./labels.js";
import { earlyEndOf, mentionRow, readSurroundings, rowsOf } from "./rows.js";

interface Round {
  readonly rate: number;
  readonly labelled: (label: Label, random: Random) => Row[];
  /** The colours of the blank images that it learns to call blank. */
  readonly blanks: readonly string[];
}

/**
 * Round 0 learns a stretch of the labels. Each later one learns its own rows of corrections.jsonl, and for the same
 * images some rows of their labels.
 */
const ROUNDS: Round[] = [
  {
    rate: 1.2e-3,
    labelled: (label, random) => rowsOf(label, around, random),
    blanks: ["white", "black", "gray", "blue"],
  },
  { rate: 3e-4, labelled: (label, random) => [earlyEndOf(label, random)], blanks: ["white"] },
  { rate: 3e-4, labelled: someRows, blanks: ["white"] },
  { rate: 2e-4, labelled: someRows, blanks: ["white"] },
  { rate: 3e-4, labelled: someRows, blanks: ["white", "off-white", "light gray", "red", "black"] },
  {
    rate: 2.5e-4,
    labelled: (label, random) => [...someRows(label, random), mentionRow(label, random)],
    blanks: ["off-white", "green"],
  },
];
const FIRST_LABELS = 700;
/** The labels from here on give the dev loss. */
const HELD_FROM = 3300;
/** The colours that CSS has no name for. */
const SHADES: Record<string, string> = { "off-white": "#f6f3ec", "light gray": "#e4e4e6" };

const [data, photos, work] = process.argv.slice(2, 5).map((path) => resolve(path));
const threads = process.argv[5] ? Number(process.argv[5]) : undefined;
const last = Number(process.argv[6] ?? ROUNDS.length - 1);
const labels = readLines<Label>("labels.jsonl");
const around = readSurroundings(data);

/** The label's own sentence, and one of its other rows. */
function someRows(label: Label, random: Random): Row[] {
  const [plain, ...others] = rowsOf(label, around, random);
  return [plain, ...random.shuffled(others).slice(0, 1)];
}

async function located(rows: readonly Row[]): Promise<Row[]> {
  const result: Row[] = [];
  for (const row of rows) result.push({ ...row, file_name: await pathOf(photos, row.file_name) });
  return result;
}

async function blankRow(colour: string): Promise<Row> {
  const [file_name, background] = [join(work, `${colour}.png`), SHADES[colour] ?? colour];
  await writeAtomic(
    file_name,
    await sharp({ create: { width: 64, height: 64, channels: 3, background } })
      .png()
      .toBuffer(),
  );
  return { file_name, controls: { style: "descriptive" }, corrected: `Blank ${colour} image.` };
}

/** A few training images that no round uses, so that the dev split is left to the blind reading. */
const dev = join(work, "dev.jsonl");
const held = labels.slice(HELD_FROM, HELD_FROM + 2);
const devRows = await located(
  held.map(({ file_name, alt }) => ({ file_name, controls: { style: "descriptive" }, corrected: alt })),
);
await writeAtomic(
  dev,
  devRows.map(({ corrected, ...row }) => `${JSON.stringify({ ...row, text: corrected })}\n`),
);

const folderOf = (round: number): string => join(work, `round-${round}`);
const finished = ROUNDS.findLastIndex((_, round) => existsSync(join(folderOf(round), "config.json")));
for (const [round, { rate, labelled, blanks }] of ROUNDS.slice(0, last + 1).entries()) {
  if (round <= finished) continue;
  const rows = async (): Promise<object[]> => {
    const corrections = readLines<Correction>("corrections.jsonl").filter((row) => row.round === round);
    const corrected = new Set(corrections.map(({ file_name }) => file_name));
    const learned = labels.flatMap((label, at) => {
      const taken = round === 0 ? at < FIRST_LABELS : corrected.has(label.file_name);
      return taken ? labelled(label, new Random(round * labels.length + at)) : [];
    });
    const all = [...(await located([...corrections, ...learned])), ...(await Promise.all(blanks.map(blankRow)))];
    return round > 0 ? all : all.map(({ corrected, ...row }) => ({ ...row, text: corrected }));
  };
  const [from, out] = [round === 0 ? "base-500m" : folderOf(round - 1), folderOf(round)];
  await trainOnce(rows, {
    rate,
    from,
    out,
    dev,
    threads,
    epochs: 1,
    batch: 2,
    seed: round,
    preferences: round > 0 || undefined,
  });
}
if (last === ROUNDS.length - 1) await ship(folderOf(last), "large");
