import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { parse } from "csv-parse/sync";
import type { Random } from "../../src/core/random.js";
import type { Controls } from "../../src/index.js";
import { skeletonOf } from "../../src/text/skeleton.js";
import { countChars, countWords, levelOf } from "../../src/text/words.js";
import { byConsensus, mentionsOf } from "../../src/train/sequences.js";
import { sentencesOf, shortenings } from "../../src/train/variations.js";
import { cocoPhotos, type Paragraph, readJson } from "../coco.js";
import { paragraphOf, textsOf } from "../coco-texts.js";
import type { Label, Row } from "./labels.js";
import { nameFor } from "./names.js";

/** What people wrote about the images or beside them, by file. */
export interface Surroundings {
  readonly pages: ReadonlyMap<string, { name: string; context: string }>;
  readonly captions: ReadonlyMap<string, readonly string[]>;
  readonly paragraphs: ReadonlyMap<string, readonly string[]>;
}

export function readSurroundings(data: string): Surroundings {
  const table = gunzipSync(readFileSync(join(data, "web-images/images.tsv.gz")));
  const pages = parse<Record<"file" | "name" | "context", string>>(table, { delimiter: "\t", columns: true });
  const paragraphs = readJson<Paragraph[]>(data, "paragraphs/paragraphs_train.json.gz");
  return {
    pages: new Map(pages.filter(({ name }) => /[a-z]/i.test(name)).map((page) => [page.file, page])),
    captions: new Map(cocoPhotos(data).map(({ file, captions }) => [file, captions])),
    paragraphs: new Map(paragraphs.map(({ file_name, paragraph }) => [file_name, [paragraph]])),
  };
}

/** A page's title and the start of its text. */
export function contextOf({ name, context }: { name: string; context: string }, random: Random): string {
  const words = context.replace(name, "").match(/[\p{Script=Latin}\d\p{P}]+/gu) ?? [];
  return [`${name.slice(0, 80)}.`, ...words.slice(0, random.pick([0, 0, 8, 16, 30]))].join(" ").slice(0, 300);
}

/** A length that leaves little room. A loose one beside a long text would teach the model to fill any limit. */
function tightLength(text: string, random: Random): Controls {
  const [words, draw] = [countWords(text), random.next()];
  if (draw < 0.6) return { words };
  if (words >= 20 || (draw < 0.7 && words < 10)) return { level: levelOf(words) };
  return words < 15 ? { maxChars: countChars(text) + random.integer(0, 10) } : { words };
}

/** A limit that the text is well within, so that a limit is learned as a ceiling. */
function looseLength(text: string, random: Random): Controls {
  return { maxChars: Math.max(random.pick([100, 125, 125, 150, 250]), countChars(text) + 5) };
}

/** The texts that one pass over an image learns, each with controls that are true of it. */
export function rowsOf(label: Label, around: Surroundings, random: Random): Row[] {
  const { file_name, short, alt, long, sentence, paragraph, informed } = label;
  const rows: Row[] = [];
  const add = (share: number, corrected: string | undefined, controls: (text: string) => Controls): void => {
    if (corrected && random.chance(share))
      rows.push({ file_name, corrected, controls: { style: "descriptive", ...controls(corrected) } });
  };
  const tight = (text: string): Controls => tightLength(text, random);
  const usual = (text: string): Controls => (random.chance(0.35) ? looseLength(text, random) : {});
  const any = (text: string): Controls => (random.chance(0.35) ? tight(text) : usual(text));
  const several = (text: string): Controls => ({
    paragraph: sentencesOf(text).length > 1,
    ...(random.chance(0.8) && tight(text)),
  });

  // A page that does not say what is shown, be it the image's own or a stranger's, must change nothing.
  const page = around.pages.get(file_name);
  const idle = page && !informed && random.chance(0.6) ? page : random.pick([...around.pages.values()]);
  add(1, alt, (text) => ({ ...usual(text), ...(random.chance(0.22) && { context: contextOf(idle, random) }) }));
  if (page) add(0.9, informed, (text) => ({ ...usual(text), context: contextOf(page, random) }));

  const subject = nameFor(label, random);
  add(
    0.5,
    label.named.replace("{name}", () => subject),
    (text) => ({ subject, ...any(text) }),
  );
  add(0.85, random.pick([short, short, alt, alt, ...shortenings(alt).slice(0, 2)]), tight);
  add(0.22, label.tags.join(", "), (text) => ({ style: "tags", ...(random.chance(0.25) && tight(text)) }));
  add(0.22, long, several);
  add(0.45, sentence, tight);
  add(0.25, paragraph, several);
  add(0.22, random.pick([alt, alt, short]), (text) => ({
    mention: mentionsOf(text, [alt], random),
    ...(text === alt ? any(text) : tight(text)),
  }));
  add(0.14, alt, (text) => ({ skeleton: skeletonOf(text), predictSkeleton: true }));

  const captions = byConsensus(textsOf({ captions: around.captions.get(file_name) ?? [] }));
  for (const [rank, caption] of captions.slice(0, 3).entries())
    add(1, caption, (text) => ({ style: "brief", ...(rank === 2 && tight(text)) }));
  add(0.15, paragraphOf(around.paragraphs.get(file_name)?.[0])[0], (text) => ({
    ...several(text),
    ...tight(text),
    style: "brief",
  }));
  return rows;
}

/**
 * A shorter answer to the plain request: the start of the label's sentence, or its short text. A model that has also
 * learned these can stop where it is unsure, and the search's length penalty sets how soon it does.
 */
export function earlyEndOf({ file_name, alt, short }: Label, random: Random): Row {
  const standsAlone = (text: string): boolean =>
    alt.startsWith(text.slice(0, -1)) && text.length >= 32 && text.split('"').length % 2 === 1 && !/, with /.test(text);
  const opening = shortenings(alt).findLast(standsAlone);
  const corrected = opening && random.chance(0.85) ? opening : short;
  const limit = random.chance(0.35) && looseLength(corrected, random);
  return { file_name, corrected, controls: { style: "descriptive", ...limit } };
}

/** A text and some of its words to mention, mostly ones that the short text lacks. Mentions of what it would say anyway teach it little. */
export function mentionRow({ file_name, alt, short, long }: Label, random: Random): Row {
  const corrected = random.pick([alt, alt, sentencesOf(long)[0]]);
  const mention = mentionsOf(corrected, [short], random);
  return { file_name, corrected, controls: { style: "descriptive", mention } };
}
