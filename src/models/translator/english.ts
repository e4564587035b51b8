// The English side of a translation: its words, and what T5's encoder makes of each in its sentence.
import { basename } from "node:path";
import { Tokenizer } from "@huggingface/tokenizers";
import { z } from "zod";
import { ENGLISH } from "../../languages/english.js";
import { bucketOf, T5_SMALL, t5Encoder } from "../../networks/t5.js";
import { frozenWeights } from "../../networks/weights.js";
import { matmul } from "../../tensor/arithmetic.js";
import { Safetensors } from "../../tensor/safetensors.js";
import { input, stackRows, type Values } from "../../tensor/tensor.js";
import { fold } from "../../text/words.js";
import { compileFrozen, type EngineOptions } from "../engine.js";
import { readJsonFile } from "../folder.js";
import type { Excerpt } from "../hub/cache.js";
import { fetchPinned, type PinnedRepo } from "../hub/files.js";

/** The publisher's file without the decoder, which lies between the header and the encoder. */
const ENCODER: Excerpt = {
  name: "text-encoder.bin",
  sha256: "a177fe4a9ad1b3c4724dec53d2ef1073e0071164061b4812ef8cc192bc226ef2",
  gap: { start: 15_536, length: 100_704_256 },
};

export const T5: PinnedRepo = {
  repo: "google-t5/t5-small",
  revision: "df1b051c49625cf57a3d0d8d3863ed4d13564fe4",
  files: {
    "tokenizer.json": { sha256: "d2acde0d8d71dd30a711834b07781b9c89feaac33fd332f60507699282740066", size: 1_389_353 },
    "model.safetensors": {
      sha256: "bd944e5f1b3ad9b70dd9d00010a517059e19265671076b8b0a4a58d9491842bc",
      size: 242_043_056,
      excerpt: ENCODER,
    },
  },
};

/** Names the way from words to features. A model folder records it, so a change needs a new name. */
export const READER_VARIANT = "mean-of-pieces";
/** With this task, the encoder works out what a translation needs to know, whatever the language. */
const TASK = "translate English to French:";
const [END, BARE_SPACE] = [1, 3];

/** What stands for a subject in training pairs. */
export const NAME = "{name}";
const QUOTE = "{quote}";
/** Names and quotations are only copied, so T5 reads these in their place. */
const STAND_INS = new Map([
  [NAME, "Avalon"],
  [QUOTE, '"Welcome"'],
]);

export interface Word {
  readonly text: string;
  /** What a lexicon knows it by. */
  readonly key: string;
}

export function isLiteral({ key }: Word): boolean {
  return STAND_INS.has(key);
}

/** Moves a sentence's comma or full stop out of a quotation, where only English puts it. */
export function withStopsOutside(text: string): string {
  return text.replace(/"([^"]*?)([.,]?)"(?=( \p{Lu}|$)?)/gu, (_, inside, mark, next, at: number) => {
    const ends = next !== undefined || at + inside.length + mark.length + 2 === text.length;
    return `"${inside}"${mark === "," || ends ? mark : ""}`;
  });
}

const LETTERS = String.raw`[\p{L}\p{N}\p{M}]+`;
const WORD = String.raw`(?:\p{Lu}\.){2,}|[$€£]?${LETTERS}(?:(?:[-.&]|['’](?!s\b)|(?<=\d)[,:](?=\d))${LETTERS})*[%#+]*`;

/** The words and marks of each sentence. A hyphenated word that is not `known` is taken apart, unless it is a name. */
export function sentencesIn(text: string, names: readonly string[], known: (key: string) => boolean): Word[][] {
  const literals = names
    .toSorted((a, b) => b.length - a.length)
    .map((name) => String.raw`${name.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")}(?![\p{L}\p{N}])|`);
  const pattern = new RegExp(String.raw`(${literals.join("")}(?!))|("[^"]*")|['’]s\b|${WORD}|\S`, "giu");
  const sentences: Word[][] = [[]];
  for (const [found, name, quote] of withStopsOutside(text).matchAll(pattern)) {
    const words = sentences[sentences.length - 1];
    const last = words.at(-1);
    if (name) words.push({ text: names.find((each) => fold(each) === fold(name)) ?? name, key: NAME });
    else if (quote) words.push({ text: quote, key: QUOTE });
    else if (found === "." && last && /^\p{Lu}\p{Ll}+$/u.test(last.text) && ENGLISH.abbreviates(last.key))
      words[words.length - 1] = { text: `${last.text}.`, key: `${last.key}.` };
    else {
      const whole = known(fold(found)) || !/-\p{Ll}/u.test(found);
      for (const part of whole ? [found] : found.split(/(-)/)) words.push({ text: part, key: fold(part) });
      if (/^[.!?]$/.test(found)) sentences.push([]);
    }
  }
  return sentences.filter((words) => words.length > 0);
}

/** The sentence as T5 reads it, word by word. */
export function readAs(words: readonly Word[]): string[] {
  return words.map(({ text, key }) => STAND_INS.get(key) ?? text);
}

export interface Reader {
  /** A row for each word. */
  features(words: readonly Word[]): Promise<Values>;
  close(): Promise<void>;
}

export async function loadReader(options: EngineOptions): Promise<Reader> {
  const { "model.safetensors": path, "tokenizer.json": vocabulary } = await fetchPinned(T5, options);
  const tokenizer = new Tokenizer(await readJsonFile(vocabulary, z.looseObject({})), {});
  const encode = (text: string): number[] => tokenizer.encode(text, { add_special_tokens: false }).ids;
  const task = encode(TASK);
  const file = new Safetensors(path, basename(path) === ENCODER.name ? ENCODER.gap.length : 0);
  try {
    const [embeddings, buckets] = [input("embeddings", ["tokens", T5_SMALL.width]), input("buckets", ["all"], "int32")];
    const weights = frozenWeights(file, () => "float32", "encoder.");
    const features = matmul(input("shares", ["words", "tokens"]), t5Encoder(T5_SMALL, embeddings, buckets, weights));
    const program = await compileFrozen({ features }, T5, "text encoder", options);
    return {
      async features(words: readonly Word[]): Promise<Values> {
        const tokens = [...task];
        const shares = readAs(words).map((text) => {
          const pieces = encode(text).filter((token, at) => at > 0 || token !== BARE_SPACE || !/^[.,;:'-]/.test(text));
          const row = [...tokens.map(() => 0), ...pieces.map(() => 1 / pieces.length)];
          tokens.push(...pieces);
          return row;
        });
        const count = tokens.push(END);
        const rows = tokens.map((token) => file.readRow("shared.weight", token));
        const apart = new Int32Array(count ** 2).map((_, at) => bucketOf((at % count) - Math.floor(at / count)));
        const feeds = {
          embeddings: stackRows(rows, T5_SMALL.width),
          buckets: { data: apart, shape: [apart.length] },
          shares: stackRows(shares, count),
        };
        return (await program.run(feeds)).features;
      },
      close: (): Promise<void> => program.close().finally(() => file.close()),
    };
  } catch (error) {
    file.close();
    throw error;
  }
}
