import { z } from "zod";
import { CutlineError } from "../../core/errors.js";
import type { DecoderSize } from "../../networks/llama.js";
import type { SiglipSize } from "../../networks/siglip.js";
import { Safetensors } from "../../tensor/safetensors.js";
import { readJsonFile } from "../folder.js";
import { fetchPinned, type HubOptions, type PinnedRepo } from "../hub/files.js";

const whole = z.int().min(1);

/** The fields of a publisher's `config.json` that decide the networks' sizes. */
const CONFIG = z.object({
  scale_factor: whole,
  vision_config: z.object({
    image_size: whole,
    patch_size: whole,
    hidden_size: whole,
    num_attention_heads: whole,
    num_hidden_layers: whole,
  }),
  text_config: z.object({
    hidden_size: whole,
    intermediate_size: whole,
    head_dim: whole,
    num_key_value_heads: whole,
    num_hidden_layers: whole,
    max_position_embeddings: whole,
    rope_theta: z.number(),
    rms_norm_eps: z.number(),
  }),
});

/** A publisher's model of SmolVLM's architecture. */
export interface Backbone extends PinnedRepo {
  /** Stands in for a pinned `config.json`. */
  readonly config?: z.infer<typeof CONFIG>;
  /** What else someone who cannot get its files can do. */
  readonly advice?: string;
}

const TOKENIZER = { sha256: "5ece781dc8d2b2f3e2f289ca0ae50b17cfc27dd27bfe7971bb8241e0b964331a", size: 3_548_256 };

/** By the name under which each captions with no adapter, and starts a new one in training. */
export const BACKBONES: Readonly<Record<string, Backbone>> = {
  base: {
    repo: "HuggingFaceTB/SmolVLM-256M-Instruct",
    revision: "d039ab0d4b9311b617e8ffec1d06c8464364aeb3",
    files: {
      "tokenizer.json": TOKENIZER,
      "model.safetensors": {
        sha256: "74dea5904032e5ae99a2e0eef5179e6ac0f1dedc3ab0c7c2a5d4d387c843203e",
        size: 513_028_808,
      },
    },
    // Users' offline caches and --weights folders of this backbone hold no config.json, and must keep working.
    config: {
      scale_factor: 4,
      vision_config: {
        image_size: 512,
        patch_size: 16,
        hidden_size: 768,
        num_attention_heads: 12,
        num_hidden_layers: 12,
      },
      text_config: {
        hidden_size: 576,
        intermediate_size: 1536,
        head_dim: 64,
        num_key_value_heads: 3,
        num_hidden_layers: 30,
        max_position_embeddings: 8192,
        rope_theta: 100_000,
        rms_norm_eps: 1e-5,
      },
    },
  },
  "base-500m": {
    repo: "HuggingFaceTB/SmolVLM-500M-Instruct",
    revision: "753c1752602b5e739af7a7fa6947a635051897a3",
    files: {
      "config.json": { sha256: "daacbbca6af3c34e50466c72aed2df4553a08084f6a0551d4ae420a241cb66c6", size: 7339 },
      "tokenizer.json": TOKENIZER,
      "model.safetensors": {
        sha256: "d05b567eeaf534e83d375551f068ed57b5f52d37c657197f644af5ef9db091a2",
        size: 1_015_025_832,
      },
    },
    advice: "the earlier default needs only SmolVLM-256M: use --model small, or train --from small",
  },
};

export interface Sizes {
  /** The whole image is one tile of this many pixels a side. With fewer, the model sees almost nothing. */
  readonly tile: number;
  /** The connector makes one token of each square of this many patches a side. */
  readonly merge: number;
  readonly tower: SiglipSize;
  readonly decoder: DecoderSize;
}

const UNOBTAINABLE = ["download_failed", "file_not_found", "checksum_mismatch"];

async function fetchBackbone(backbone: Backbone, options: HubOptions): Promise<Record<string, string>> {
  try {
    return await fetchPinned(backbone, options);
  } catch (error) {
    if (!backbone.advice || !(error instanceof CutlineError) || !UNOBTAINABLE.includes(error.code)) throw error;
    throw new CutlineError(error.code, `${error.message} (${backbone.advice})`, { cause: error });
  }
}

/** Downloads at most the publisher's `config.json`. */
export async function sizesOf(backbone: Backbone, options: HubOptions = {}): Promise<Sizes> {
  const published = async (): Promise<z.infer<typeof CONFIG>> => {
    const files = { "config.json": backbone.files["config.json"] };
    const paths = await fetchBackbone({ ...backbone, files }, options);
    return readJsonFile(paths["config.json"], CONFIG);
  };
  const { scale_factor, vision_config: vision, text_config: text } = backbone.config ?? (await published());
  return {
    tile: vision.image_size,
    merge: scale_factor,
    tower: {
      layers: vision.num_hidden_layers,
      patch: vision.patch_size,
      head: vision.hidden_size / vision.num_attention_heads,
    },
    decoder: {
      layers: text.num_hidden_layers,
      width: text.hidden_size,
      narrow: text.num_key_value_heads * text.head_dim,
      hidden: text.intermediate_size,
      head: text.head_dim,
      positions: text.max_position_embeddings,
      ropeBase: text.rope_theta,
      epsilon: text.rms_norm_eps,
    },
  };
}

/** A backbone whose files are on disk. Whoever opened it closes `file`. */
export interface OpenBackbone extends Sizes {
  readonly pin: PinnedRepo;
  readonly file: Safetensors;
  readonly tokenizerPath: string;
}

export async function openBackbone(backbone: Backbone, options: HubOptions): Promise<OpenBackbone> {
  const paths = await fetchBackbone(backbone, options);
  const sizes = await sizesOf(backbone, options);
  const file = new Safetensors(paths["model.safetensors"]);
  return { ...sizes, pin: backbone, file, tokenizerPath: paths["tokenizer.json"] };
}
