// Measures how well each check of truth tells true drafts from false ones. README.md has the method and the figures.
// Usage: tsx recipes/large/checks.ts PHOTOS MODEL ROUND COUNT OUT, where MODEL wrote that round's drafts.
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import sharp from "sharp";
import { parseControls } from "../../src/controls/controls.js";
import type { Request } from "../../src/controls/request.js";
import { meanOf } from "../../src/core/mean.js";
import { stepsOf } from "../../src/decode/scorer.js";
import { chanceOfTruth, riskOf, type Written, wordProbabilities } from "../../src/decode/truth.js";
import { readImage } from "../../src/images/source.js";
import type { SmolVlmEncoding } from "../../src/models/smolvlm/encoding.js";
import { splitRows } from "../../src/tensor/tensor.js";
import { bare } from "../../src/text/words.js";
import { pack } from "../../src/train/adapter/packing.js";
import { contentWords } from "../../src/train/variations.js";
import { groupBy } from "../coco.js";
import { type Correction, pathOf, readLines } from "./labels.js";
import { openModel } from "./model.js";
import { loadSimilarity } from "./siglip-score.js";

/** What the networks say of one draft. */
interface Measured {
  /** The log-probability of each token, and of the end. */
  readonly own: number[];
  /** The same for a blank image. */
  readonly blank: number[];
  /** For each clause, the log-odds that the backbone calls it correct. */
  readonly votes: number[];
  readonly similarity: number;
}

const [photos, folder, round, count, out] = process.argv.slice(2);
const model = await openModel(folder);
const { decoder, tokenizer } = model;
const white = sharp({ create: { width: 64, height: 64, channels: 3, background: "white" } });
const blankImage = await model.see({ bytes: await white.png().toBuffer(), name: "blank" });
const similarities = await loadSimilarity({ threads: 1 });

async function likelihoods(encoding: SmolVlmEncoding, request: Request, text: string): Promise<number[]> {
  const { feeds, answers } = pack([{ request, text }], encoding, decoder);
  const rows = splitRows((await decoder.program.run(feeds)).logProbabilities);
  return answers.map(({ target }, row) => rows[row][target as number]);
}

/** Tokens without a state are left to the backbone, so the adapter has no part in this. */
async function vote(encoding: SmolVlmEncoding, clause: string): Promise<number> {
  const question = ["Does this describe the image correctly? Answer yes or no.\n", clause].flatMap(tokenizer.encode);
  const nodes = encoding.branch([...question, tokenizer.end, ...tokenizer.encode("\nAssistant:")]);
  const feeds = encoding.feeds(nodes, new Array(nodes.length).fill(undefined), nodes.slice(-1));
  const { data } = (await decoder.program.run(feeds)).logProbabilities;
  return data[tokenizer.encode(" Yes")[0]] - data[tokenizer.encode(" No")[0]];
}

async function measure(rows: readonly Correction[]): Promise<Measured[]> {
  const image = await readImage(await pathOf(photos, rows[0].file_name));
  const [encoding, request] = [await model.see(image), parseControls(rows[0].controls)];
  const drafts = rows.map(({ draft = "" }) => draft);
  const measured: Measured[] = [];
  for (const [at, similarity] of (await similarities(image, drafts)).entries()) {
    const clauses = drafts[at].replace(/\.$/, "").split(/,? (?=(?:with|beside|above|below|against|in front of|on) )/);
    const votes: number[] = [];
    for (const clause of clauses) votes.push(await vote(encoding, clause));
    const own = await likelihoods(encoding, request, drafts[at]);
    measured.push({ own, blank: await likelihoods(blankImage, request, drafts[at]), votes, similarity });
  }
  return measured;
}

const corrections = readLines<Correction>("corrections.jsonl").filter((row) => row.round === Number(round));
const images = [...groupBy(corrections, (row) => row.file_name).values()]
  .slice(0, Number(count))
  .filter((rows) => rows.length > 1);
const kept = existsSync(out) ? readFileSync(out, "utf8").trim().split("\n") : [];
for (const rows of images.slice(kept.length)) {
  kept.push(JSON.stringify(await measure(rows)));
  appendFileSync(out, `${kept.at(-1)}\n`);
}
await model.close();

const drafts = images.map((rows, image) =>
  rows.map(({ draft = "", corrected, mark }, at) => {
    const { own, blank, votes, similarity }: Measured = JSON.parse(kept[image])[at];
    const steps = stepsOf(tokenizer, "", tokenizer.encode(` ${draft}`));
    const tokens = steps.map(({ text }, token): Written => ({ text, logProbability: own[token] }));
    const others = rows.filter((_, other) => other !== at).map((row) => contentWords(row.draft ?? ""));
    const shares = contentWords(draft).map((word) => meanOf(others.map((words) => Number(words.includes(word)))));
    const checks: Record<string, number> = {
      "mean likelihood": meanOf(own),
      "risk of each word": chanceOfTruth(tokens),
      "agreement with the other drafts": meanOf(shares),
      "the backbone's yes or no": Math.min(...votes),
      "contrast with a blank image": meanOf(own) - meanOf(blank),
      "SigLIP's similarity": similarity,
    };
    return { checks, corrected, tokens, isTrue: mark === "good" || mark === "vague" };
  }),
);
type Draft = (typeof drafts)[number][number];

/** The area under the ROC curve: how often a true draft scores above a false one. */
function auc(some: readonly Draft[], name: string): number {
  const [right, wrong] = [true, false].map((wanted) => some.filter(({ isTrue }) => isTrue === wanted));
  return meanOf(right.flatMap((a) => wrong.map((b) => (Math.sign(a.checks[name] - b.checks[name]) + 1) / 2)));
}

const searched = drafts.map(([first]) => first);
const trueShare = (some: readonly Draft[]): string => meanOf(some.map(({ isTrue }) => Number(isTrue))).toFixed(2);
console.log(
  `${drafts.flat().length} drafts of ${drafts.length} images. The search's own are true: ${trueShare(searched)}`,
);
for (const name of Object.keys(searched[0].checks)) {
  const picked = drafts.map((own) => own.reduce((best, it) => (it.checks[name] > best.checks[name] ? it : best)));
  const areas = [drafts.flat(), searched].map((some) => auc(some, name).toFixed(2));
  console.log(`${name}: AUC ${areas[0]} on all, ${areas[1]} on the search's; its pick is true: ${trueShare(picked)}`);
}

// Once a word is false, those after it say little about their own risk. So each draft counts up to its first false word.
const words = drafts.flat().flatMap(({ tokens, corrected }) => {
  const stays = new Set(corrected.split(" ").map(bare));
  const all = wordProbabilities(tokens).map(([word, probability]) => ({ probability, changed: !stays.has(word) }));
  return all.slice(0, all.findIndex(({ changed }) => changed) + 1 || undefined);
});
const EDGES = [0, 0.05, 0.15, 0.3, 0.5, 0.9, 1];
for (const [at, from] of EDGES.slice(0, -1).entries()) {
  const band = words.filter(({ probability }) => probability > from && probability <= EDGES[at + 1]);
  const [found, fitted] = [band.map(({ changed }) => Number(changed)), band.map((word) => riskOf(word.probability))];
  console.log(
    `${band.length} words above ${from}: ${meanOf(found).toFixed(2)} corrected, risk ${meanOf(fitted).toFixed(2)}`,
  );
}
