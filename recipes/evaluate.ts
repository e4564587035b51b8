// Measures a model in English on dev data, and prints one line of JSON for each figure.
// Usage: tsx recipes/evaluate.ts DATA PHOTOS OUT [--model NAME] [--only coco,length,...] [--limit N] [--threads N]
// Captions are kept in OUT, so a run that is stopped goes on where it was.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { Random } from "../src/core/random.js";
import { Captioner, type Controls, score } from "../src/index.js";
import { ENGLISH } from "../src/languages/english.js";
import { skeletonOf } from "../src/text/skeleton.js";
import { containsPhrase, countWords, splitWords } from "../src/text/words.js";
import {
  candidatesOf,
  type DevPhoto,
  devPhotos,
  flickrDev,
  keptCaptions,
  mean,
  type Row,
  referencesOf,
  starterDev,
} from "./measuring.js";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    model: { type: "string" },
    only: { type: "string" },
    limit: { type: "string" },
    threads: { type: "string" },
  },
});
const [data, photos, out] = positionals;
const threads = values.threads ? Number(values.threads) : undefined;
const captioner = await Captioner.load({ model: values.model, threads, cacheFeatures: true });

/** The words that name each kind of image that is not a photo. */
const KINDS: Record<string, RegExp> = {
  map: /\bmaps?\b/i,
  logo: /\b(logo|emblem|seal|crest|coat of arms|flag|badge)s?\b/i,
  diagram: /\b(diagram|chart|graph|plot|schematic|blueprint|plan|structure|formula)s?\b/i,
  painting: /\b(painting|drawing|illustration|engraving|sketch|cartoon|artwork)s?\b/i,
};
KINDS.drawing = KINDS.painting;

function captions(
  name: string,
  all: readonly DevPhoto[],
  ask?: (photo: DevPhoto, index: number) => Controls,
): Promise<Row[]> {
  const some = all.slice(0, Number(values.limit ?? Infinity));
  // The references are brief captions, whatever style the model writes by itself.
  return keptCaptions(join(out, `${name}.jsonl`), captioner, some, (photo, index) => ({
    style: "brief",
    ...ask?.(photo, index),
  }));
}

async function quality(
  rows: readonly Row[],
  instances?: string,
): Promise<{ figures: object; cider: (number | undefined)[] }> {
  const metrics = ["bleu", "meteor", "cider", "spice", "length"] as const;
  const {
    scores,
    intervals,
    perImage = [],
    signature,
  } = await score(candidatesOf(rows), referencesOf(rows), { metrics, instances, perImage: true });
  const byFile = new Map(perImage.map((image) => [image.file, image.scores.cider]));
  const dangling = mean(
    rows.map(({ text }) => ENGLISH.dangles((splitWords(text).at(-1) ?? "").replace(/\W/g, "").toLowerCase())),
  );
  const figures = {
    ...scores,
    cider95: intervals?.cider,
    chairS95: intervals?.chairS,
    dangling,
    forced: mean(rows.map((row) => row.forced)),
    signature,
  };
  return { figures, cider: rows.map(({ file }) => byFile.get(file)) };
}

/** A noun or verb that one of the photo's own captions uses. */
function trueWord({ captions: texts }: DevPhoto, index: number): string {
  const words = texts.flatMap((text) => skeletonOf(text).filter((lemma) => containsPhrase(text, lemma)));
  return new Random(index).pick([...new Set(words)]);
}

const coco = await starterDev(data);
const instances = join(data, "coco/instances_dev.json.gz");
const flickr = (): Promise<DevPhoto[]> => flickrDev(data, photos);
const exactly = async (name: string, entries: readonly DevPhoto[]): Promise<object> => {
  const rows = await captions(name, entries, (_, index) => ({ words: 5 + (index % 16), enforce: false }));
  const exact = (from: number, to: number): number =>
    mean(
      rows
        .filter(({ asked }) => Number(asked.words) >= from && Number(asked.words) <= to)
        .map((row) => countWords(row.text) === row.asked.words),
    );
  return {
    exact: exact(5, 20),
    "5-8": exact(5, 8),
    "9-12": exact(9, 12),
    "13-16": exact(13, 16),
    "17-20": exact(17, 20),
    of: rows.length,
  };
};

const FIGURES: Record<string, () => Promise<object>> = {
  async coco(): Promise<object> {
    const rows = await captions("coco", coco);
    const { figures, cider } = await quality(rows, instances);
    const order = [...rows.keys()].sort((a, b) => rows[a].confidence - rows[b].confidence);
    const tenth = Math.round(rows.length / 10);
    const [least, rest] = [order.slice(0, tenth), order.slice(tenth)].map((indices) =>
      mean(indices.map((index) => cider[index])),
    );
    return { ...figures, leastConfidentTenth: least, otherTenths: rest, threshold: rows[order[tenth]].confidence };
  },
  async cocoAll(): Promise<object> {
    const all = await devPhotos(join(data, "coco/captions_dev.json"), photos);
    return (await quality(await captions("cocoAll", all), instances)).figures;
  },
  length: (): Promise<object> => exactly("length", coco),
  async mention(): Promise<object> {
    const rows = await captions("mention", coco, (entry, index) => ({
      mention: trueWord(entry, index),
      enforce: false,
    }));
    return { used: mean(rows.map(({ text, asked }) => containsPhrase(text, String(asked.mention)))), of: rows.length };
  },
  planned: async (): Promise<object> =>
    (await quality(await captions("planned", coco, () => ({ predictSkeleton: true })), instances)).figures,
  flickr: async (): Promise<object> => (await quality(await captions("flickr", await flickr()))).figures,
  flickrLength: async (): Promise<object> => exactly("flickrLength", await flickr()),
  async wikipedia(): Promise<object> {
    const lines = readFileSync(new URL("wikipedia-kinds.tsv", import.meta.url), "utf8")
      .trim()
      .split("\n")
      .slice(2);
    const kinds = new Map(lines.map((line) => line.split("\t") as [string, string]));
    const entries = await devPhotos(join(data, "wikipedia/metadata.jsonl"), photos);
    const kindOf = ({ file }: DevPhoto): string => kinds.get(file) as string;
    const somePhotos = entries.filter((entry) => kindOf(entry) === "photo").slice(0, 40);
    const rows = await captions("wikipedia", [...entries.filter((entry) => kindOf(entry) in KINDS), ...somePhotos]);
    const count = (kind: string, pattern: RegExp): string => {
      const ofKind = rows.filter(({ file }) => kinds.get(file) === kind);
      return `${ofKind.filter(({ text }) => pattern.test(text)).length} of ${ofKind.length}`;
    };
    const named = Object.fromEntries(Object.entries(KINDS).map(([kind, pattern]) => [kind, count(kind, pattern)]));
    return {
      ...named,
      photosCalledOtherwise: count("photo", /^(\S+ ){1,4}(map|logo|diagram|painting|drawing|engraving)\b/i),
    };
  },
};

for (const name of values.only?.split(",") ?? Object.keys(FIGURES))
  console.log(name, JSON.stringify(await FIGURES[name]()));
await captioner.close();
