import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { Tokenizer } from "@huggingface/tokenizers";
import { EDGE, END, FULL_STOP, MASK, UNKNOWN } from "../../decode/refine-words.js";
import { GRID_REGIONS } from "../../models/compact/tower.js";
import { CONFIG_FILE } from "../../models/folder.js";
import { fetchPinned, type HubOptions, type PinnedRepo } from "../../models/hub/files.js";
import type { LabertDesign } from "../../models/labert/design.js";
import { MOST_SLOTS, WINDOW } from "../../networks/labert.js";
import type { Tensors } from "../../tensor/optimisers.js";
import { Safetensors } from "../../tensor/safetensors.js";
import { splitRows, stackRows, type Values } from "../../tensor/tensor.js";
import { spelledMean } from "../compact/weights.js";

// A pretrained BERT as the first weights of a LaBERT. All of it is then tuned and saved, so captioning never fetches it.

export interface Bert {
  readonly pin: PinnedRepo;
  readonly design: LabertDesign;
  /** What its file calls a layer norm's gain and bias. */
  readonly norm: readonly [string, string];
}

const VOCABULARY = { sha256: "07eced375cec144d27c900241f3e339478dec958f92fddbc551f295c992038a3", size: 231_508 };

/** By the name that `from` gives. Deng et al. start from BERT-base. BERT-Tiny (Turc et al., 2019) suits a CPU. */
const BERTS: Readonly<Record<string, Bert>> = {
  "bert-tiny": {
    pin: {
      repo: "google/bert_uncased_L-2_H-128_A-2",
      revision: "30b0a37ccaaa32f332884b96992754e246e48c5f",
      files: {
        "model.safetensors": {
          sha256: "7fb69ad9f6866d8983183c930e33828f326470bf6ad8bbb2ad4ed957a92e9414",
          size: 17_739_144,
        },
        "vocab.txt": VOCABULARY,
      },
    },
    design: { width: 128, heads: 2, hidden: 512, layers: 2, regions: GRID_REGIONS, bert: true },
    norm: ["weight", "bias"],
  },
  "bert-base": {
    pin: {
      repo: "google-bert/bert-base-uncased",
      revision: "86b5e0934494bd15c9632b12f734a8a67f723594",
      files: {
        "model.safetensors": {
          sha256: "68d45e234eb4a928074dfd868cead0219ab85354cc53d20e772753c6bb9169d3",
          size: 440_449_768,
        },
        "vocab.txt": VOCABULARY,
      },
    },
    design: { width: 768, heads: 12, hidden: 3072, layers: 12, regions: GRID_REGIONS, bert: true },
    norm: ["gamma", "beta"],
  },
};

/** A model folder of the same name wins. A copy of BERT's own files, for `weights`, does not. */
export function bertNamed(name: string = ""): Bert | undefined {
  const isModel = existsSync(join(name, CONFIG_FILE)) && !existsSync(join(name, "vocab.txt"));
  return Object.hasOwn(BERTS, name) && !isModel ? BERTS[name] : undefined;
}

/** The peak learning rate for a network that came from BERT. BERT-base has that of Deng et al. */
export function bertRate({ width }: LabertDesign): number {
  return width === BERTS["bert-tiny"].design.width ? 0.0013 : 0.00005;
}

/** As in Deng et al., the end is BERT's full stop. */
const FIXED = { [END]: ".", [MASK]: "[MASK]", [UNKNOWN]: "[UNK]", [EDGE]: "[CLS]", [FULL_STOP]: "." };

/** For each of a LaBERT's tokens, the word pieces that BERT spells it with. */
async function spellingsOf(vocabulary: readonly string[], path: string): Promise<number[][]> {
  const pieces = (await readFile(path, "utf8")).trimEnd().split("\n");
  const vocab = Object.fromEntries(pieces.map((piece, id) => [piece, id]));
  const tokenizer = new Tokenizer(
    {
      normalizer: { type: "BertNormalizer", clean_text: true, handle_chinese_chars: true, lowercase: true },
      pre_tokenizer: { type: "BertPreTokenizer" },
      model: { type: "WordPiece", vocab, unk_token: "[UNK]", continuing_subword_prefix: "##" },
      post_processor: null,
      decoder: null,
      added_tokens: [],
    },
    {},
  );
  return [
    ...Object.values(FIXED).map((piece) => [vocab[piece]]),
    ...vocabulary.map((word) => tokenizer.encode(word, { add_special_tokens: false }).ids),
  ];
}

function meanRows(table: Values, spellings: readonly (readonly number[])[]): Values {
  const width = table.shape[1] ?? 1;
  const rows = spellings.map((ids) => new Float32Array(width).map((_, column) => spelledMean(table, ids, column)));
  return { ...stackRows(rows, width), shape: table.shape.with(0, spellings.length) };
}

/** A window's matrix that reads the middle token alone, as BERT does. */
function middleOnly(width: number): Values {
  const data = new Float32Array(WINDOW * width * width);
  for (let at = 0; at < width; at++) data[((WINDOW >> 1) * width + at) * width + at] = 1;
  return { data, shape: [WINDOW * width, width] };
}

function converted(file: Safetensors, { design, norm: [gain, bias] }: Bert, spellings: number[][]): Tensors {
  const { width, layers } = design;
  const all: Record<string, Values> = {};
  const norm = (name: string, source: string): void => {
    all[`${name}.gain`] = file.read(`${source}.LayerNorm.${gain}`);
    all[`${name}.bias`] = file.read(`${source}.LayerNorm.${bias}`);
  };
  /** BERT has a row for each output, and ours a column. The outputs of several `sources` go side by side. */
  const linear = (name: string, ...sources: string[]): void => {
    const rows = sources.flatMap((source) => splitRows(file.read(`${source}.weight`)));
    const columns = Array.from(rows[0], (_, input) => rows.map((row) => row[input]));
    all[`${name}.weight`] = stackRows(columns, rows.length);
    const data = Float32Array.from(sources.flatMap((source) => [...file.read(`${source}.bias`).data]));
    all[`${name}.bias`] = { data, shape: [rows.length] };
  };

  const table = (name: string): Values => file.read(`bert.embeddings.${name}_embeddings.weight`);
  const [words, [firstSentence]] = [table("word"), splitRows(table("token_type"))];
  // BERT's first position is that of [CLS].
  const positions = splitRows(table("position")).slice(1, 1 + MOST_SLOTS);
  all["positions.weight"] = stackRows(
    positions.map((row) => row.map((value, at) => value + firstSentence[at])),
    width,
  );
  all["tokens.weight"] = meanRows(words, spellings);
  all["window.weight"] = middleOnly(width);
  norm("embedding.norm", "bert.embeddings");
  for (let layer = 0; layer < layers; layer++) {
    const [ours, theirs] = [`layers.${layer}`, `bert.encoder.layer.${layer}`];
    linear(`${ours}.self.in`, ...["query", "key", "value"].map((part) => `${theirs}.attention.self.${part}`));
    linear(`${ours}.self.out`, `${theirs}.attention.output.dense`);
    norm(`${ours}.self.norm`, `${theirs}.attention.output`);
    linear(`${ours}.mlp.in`, `${theirs}.intermediate.dense`);
    linear(`${ours}.mlp.out`, `${theirs}.output.dense`);
    norm(`${ours}.mlp.norm`, `${theirs}.output`);
  }
  linear("transform", "cls.predictions.transform.dense");
  norm("norm", "cls.predictions.transform");
  all["head.weight"] = meanRows(words, spellings);
  all["head.bias"] = meanRows(file.read("cls.predictions.bias"), spellings);
  return all;
}

/** The parameters that BERT has a counterpart of. A word that it spells in several pieces starts as their mean. */
export async function bertWeights(bert: Bert, vocabulary: readonly string[], options: HubOptions): Promise<Tensors> {
  const paths = await fetchPinned(bert.pin, options);
  const spellings = await spellingsOf(vocabulary, paths["vocab.txt"]);
  const file = new Safetensors(paths["model.safetensors"]);
  try {
    return converted(file, bert, spellings);
  } finally {
    file.close();
  }
}
