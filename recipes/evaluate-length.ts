// Measures a model's long captions and paragraphs on dev data, and prints one line of JSON for each.
// Usage: tsx recipes/evaluate-length.ts DATA OUT [--model NAME] [--only sentences,paragraphs] [--limit N] [--threads N]
// Nothing is enforced, unless --enforce is given. Captions are kept in OUT, so a run that is stopped goes on where it was.
import { join } from "node:path";
import { parseArgs } from "node:util";
import { Captioner, score } from "../src/index.js";
import { MAX_LEVEL } from "../src/text/words.js";
import { keptCaptions, mean, paragraphDev, type Row } from "./measuring.js";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    model: { type: "string" },
    only: { type: "string", default: "sentences,paragraphs" },
    limit: { type: "string" },
    threads: { type: "string" },
    enforce: { type: "boolean", default: false },
  },
});
const [data, out] = positionals;
const threads = values.threads ? Number(values.threads) : undefined;
const captioner = await Captioner.load({ model: values.model, threads, cacheFeatures: true });
const photos = await paragraphDev(data);

/** METEOR is against the photo's paragraph. The rest also count its five captions as true. */
async function figuresOf(rows: readonly Row[], levels: number): Promise<object> {
  const candidates = rows.map(({ file, text, asked }) => ({ file, text, asked: { level: asked.level } }));
  const references = (from: number): { file: string; text: string[] }[] =>
    rows.map(({ file, photo }) => ({ file, text: photo.captions.slice(from) }));
  const instances = join(data, "coco/instances_dev.json.gz");
  const all = await score(candidates, references(0), {
    metrics: ["control", "repetition", "spice", "chair"],
    instances,
    byLevel: true,
  });
  const { scores, intervals } = await score(candidates, references(-1), { metrics: ["meteor"] });
  const precision = Array.from({ length: levels }, (_, at) => all.byLevel?.find(({ level }) => level === at + 1));
  return {
    ...all.scores,
    ...scores,
    intervals: { ...all.intervals, ...intervals },
    byLevel: precision.map((level) => `${level?.inLevel} of ${level?.captions}`),
    words: mean(rows.map(({ words }) => words)),
  };
}

for (const name of values.only.split(",")) {
  const [paragraph, levels] = name === "paragraphs" ? [true, MAX_LEVEL] : [false, 7];
  const count = Math.min(photos.length, Number(values.limit ?? Infinity));
  const rows = await keptCaptions(
    join(out, `${name}.jsonl`),
    captioner,
    photos.slice(0, count - (count % levels)),
    (_, index) => ({ paragraph, level: 1 + (index % levels), enforce: values.enforce }),
  );
  console.log(name, JSON.stringify(await figuresOf(rows, levels)));
}
await captioner.close();
