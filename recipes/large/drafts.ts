// Writes a model's drafts for a stretch of the labelled images, for a reader to correct.
// Usage: tsx recipes/large/drafts.ts DATA PHOTOS MODEL START END OUT
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { parseControls } from "../../src/controls/controls.js";
import { Random } from "../../src/core/random.js";
import { decode, LIMITED } from "../../src/decode/search.js";
import { readImage } from "../../src/images/source.js";
import { groupBy } from "../coco.js";
import { type Label, pathOf, type Row, readLines } from "./labels.js";
import { openModel } from "./model.js";
import { nameFor } from "./names.js";
import { contextOf, readSurroundings } from "./rows.js";

/** The vision tower is most of an image's cost, so each image gives a draft at each of these degrees of caution. */
const CAUTIONS = [0, 0.5, 1, 2, 4];

const [data, photos, folder, start, end, out] = process.argv.slice(2);
const { pages } = readSurroundings(data);

/** Mostly the plain request, with some names, contexts and long texts among them. */
function controlsFor(label: Label, random: Random): Row["controls"] {
  const [draw, page] = [random.next(), pages.get(label.file_name)];
  if (draw < 0.1) return { subject: nameFor(label, random) };
  if (draw < 0.42 && page) return { context: contextOf(page, random) };
  if (draw > 0.97) return { paragraph: true };
  if (draw > 0.94) return { words: random.integer(20, 40) };
  return random.chance(0.3) ? { maxChars: 125 } : {};
}

const done = existsSync(out) ? readFileSync(out, "utf8").split("\n").length - 1 : 0;
const model = await openModel(folder);
for (const [at, label] of readLines<Label>("labels.jsonl").entries()) {
  if (at < Number(start) + done || at >= Number(end)) continue;
  const controls = { style: "descriptive", ...controlsFor(label, new Random(1, at)) } as const;
  const request = parseControls(controls);
  const encoding = await model.see(await readImage(await pathOf(photos, label.file_name)));
  const cautions = request.words || request.paragraph ? [0] : CAUTIONS;
  const beams = cautions.map((caution) => ({ ...LIMITED, caution }));
  const found = await decode(encoding.scorer(request), model.tokenizer, request, beams);
  const rows = [...groupBy([...found.entries()], ([, { text }]) => text)].map(([draft, same]) => ({
    draft,
    cautions: same.map(([beam]) => cautions[beam]),
  }));
  appendFileSync(out, `${JSON.stringify({ file_name: label.file_name, controls, drafts: rows })}\n`);
}
await model.close();
