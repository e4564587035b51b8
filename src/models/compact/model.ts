import type { Request } from "../../controls/request.js";
import { writePlan } from "../../decode/plan.js";
import type { Scorer, Step } from "../../decode/scorer.js";
import type { SearchOptions } from "../../decode/search.js";
import { EncoderDecoder } from "../../networks/encoder-decoder.js";
import { type Hardware, hardwareOf } from "../../tensor/device.js";
import type { Feeds } from "../../tensor/runtime.js";
import { compile, type Program } from "../../tensor/runtime.js";
import { constant, input, splitRows, type Tensor, type Values } from "../../tensor/tensor.js";
import { subwordTokenizer } from "../../text/vocabulary.js";
import { type Autoregressive, autoregressiveModel, type Encoding } from "../autoregressive.js";
import type { EngineOptions } from "../engine.js";
import { folderDigest, readConfig } from "../folder.js";
import type { FolderFamily, Model, ModelInfo } from "../model.js";
import { cacheName, entryName, TokenCache } from "../token-tree.js";
import type { Tower } from "../tower.js";
import type { Design } from "./design.js";
import { blankImage, decoderFeeds, decoderInputs, ENCODER_INPUTS, encoderFeeds, type Scene } from "./feeds.js";
import { COMPACT_CONFIG, readCompact, type SavedCompact, type SavedNetwork } from "./folder.js";
import type { Slot } from "./script.js";
import { Script } from "./script.js";
import { loadTower } from "./tower.js";

/** A saved network, ready to run. The encoder's outputs are the decoder's inputs of the same names. */
export interface Network {
  readonly script: Script;
  readonly labels: readonly string[];
  /** What it sees in place of every image, if it is unpaired. */
  readonly blank?: Values;
  readonly encoder: Program;
  readonly decoder: Program;
  close(): Promise<void>;
}

function named(tensors: readonly Tensor[], nameOf: (index: number) => string): Record<string, Tensor> {
  return Object.fromEntries(tensors.map((tensor, index) => [nameOf(index), tensor]));
}

export async function compileNetwork(saved: SavedNetwork, options: Hardware): Promise<Network> {
  const hardware = hardwareOf(options);
  const { design, vocabulary, labels, parameters } = saved;
  const constants = Object.entries(parameters).map(([name, values]) => [name, constant(values)]);
  const network = new EncoderDecoder(design.size, Object.fromEntries(constants));

  const memory = network.encode(ENCODER_INPUTS);
  const remembered = { summary: memory.summary, ...named(memory.layers, (index) => `memory.${index}`) };
  const classified: Record<string, Tensor> = labels.length > 0 ? { labels: network.classify(memory) } : {};
  const [summary, ...layers] = Object.entries(remembered).map(([name, { shape }]) => input(name, shape));
  const cache = layers.map((layer, index) => input(cacheName(index), layer.shape.with(0, "cached")));
  const { logProbabilities, entries } = network.decode({ ...decoderInputs(design), cache }, { summary, layers });

  const encoder = await compile({ ...remembered, ...classified }, hardware);
  const decoder = await compile({ logProbabilities, ...named(entries, entryName) }, hardware);
  return {
    script: new Script(design, subwordTokenizer(vocabulary)),
    labels,
    blank: design.unpaired ? blankImage(parameters) : undefined,
    encoder,
    decoder,
    close: async (): Promise<void> => void (await Promise.all([encoder.close(), decoder.close()])),
  };
}

/** A classified skeleton has the lemmas that are at least this likely, within these counts. */
const CLASSIFIED = { probability: 0.2, least: 2, most: 8 };

type Opening = readonly { token: number; text?: string }[];

/** One network's view of one image. The encoder runs for each request, since it may read the skeleton too. */
export class CompactEncoding {
  readonly #network: Network;
  readonly #features: Values;

  constructor(network: Network, features: Values) {
    this.#network = network;
    this.#features = network.blank ?? features;
  }

  scorer(request: Request): Scorer {
    const { script } = this.#network;
    const prompt = script.prompt(request).map((token) => ({ token }));
    return this.#scorer(request, [...prompt, { token: script.opener(request), text: "" }], true);
  }

  /** Predicts a skeleton of this type, in English whatever the request's language. */
  async plan(asked: Request, type: Design["skeletonType"], options: SearchOptions): Promise<string> {
    const { script } = this.#network;
    const request: Request = { ...asked, lang: "en", mention: asked.lang === "en" ? asked.mention : [] };
    if (type === "caption") return writePlan(this.scorer(request), script.tokenizer, request, options);
    if (script.design.predictor === "classification") return this.#classify(request);
    const prompt = script.planPrompt(request).map((token) => ({ token }));
    return writePlan(this.#scorer(request, prompt, false), script.tokenizer, request, options);
  }

  /** The likeliest lemma first. */
  async #classify(request: Request): Promise<string> {
    const { probability, least, most } = CLASSIFIED;
    const logits = (await this.#encode(this.#scene(request))).labels.data;
    const likeliest = [...logits.keys()].sort((a, b) => logits[b] - logits[a]).slice(0, most);
    const kept = likeliest.filter((label, rank) => rank < least || 1 / (1 + Math.exp(-logits[label])) >= probability);
    return kept.map((label) => this.#network.labels[label]).join(" ");
  }

  #scene(request: Request): Scene {
    return { features: this.#features, words: this.#network.script.encoded(request) };
  }

  #encode(scene: Scene): Promise<Record<string, Values>> {
    return this.#network.encoder.run(encoderFeeds([scene], this.#network.script.design));
  }

  #scorer(request: Request, opening: Opening, inCaption: boolean): Scorer {
    const { script, decoder } = this.#network;
    const { decoderLayers, width } = script.design.size;
    const cache = new TokenCache(decoderLayers, 2 * width);
    const scene = this.#scene(request);
    let memory: Feeds | undefined;
    let tips: readonly Slot[] = [];
    const read = async (slots: readonly Slot[], asked: readonly Slot[]): Promise<Float32Array[]> => {
      memory ??= await this.#encode(scene);
      const { mask, ...cached } = cache.feeds(slots, asked);
      const feeds = { ...decoderFeeds([scene], slots, script.design), mask: { ...mask, shape: [1, 1, ...mask.shape] } };
      const results = await decoder.run({ ...memory, ...cached, ...feeds });
      cache.store(slots, results);
      tips = asked;
      return splitRows(results.logProbabilities);
    };
    return {
      async start(given: readonly Omit<Step, "parent">[]): Promise<Float32Array> {
        const slots = script.slots({ request }, [...opening, ...given]);
        return (await read(slots, slots.slice(-1)))[0];
      },
      advance(steps: readonly Step[]): Promise<Float32Array[]> {
        const slots = steps.map(({ parent, token, text }) =>
          script.slot(tips[parent], token, { request }, inCaption ? text : undefined),
        );
        return read(slots, slots);
      },
    };
  }
}

/** The two stages on top of `tower`, which closes with them. */
export async function loadCompact(saved: SavedCompact, tower: Tower, options: EngineOptions): Promise<Autoregressive> {
  const writer = await compileNetwork(saved.writer, options);
  const predictor = saved.predictor ? await compileNetwork(saved.predictor, options) : writer;
  return {
    tower,
    tokenizer: writer.script.tokenizer,
    encode: async (features: Values): Promise<Encoding> => ({
      scorer: (request: Request): Scorer => new CompactEncoding(writer, features).scorer(request),
      plan: (request: Request, signal?: AbortSignal): Promise<string> =>
        new CompactEncoding(predictor, features).plan(request, saved.writer.design.skeletonType, { signal }),
    }),
    async close(): Promise<void> {
      await Promise.all([...new Set([tower, writer, predictor])].map((part) => part.close()));
    },
  };
}

/** A small encoder-decoder on SigLIP's features, which can plan a skeleton first. */
export const ENCODER_DECODER_FAMILY: FolderFamily = {
  async describe({ folder }): Promise<Partial<ModelInfo>> {
    const { languages, conditioning, alwaysPlans } = (await readConfig(folder, COMPACT_CONFIG)).writer;
    const skeletons = conditioning === "none" ? (["skeleton", "predictSkeleton"] as const) : [];
    return { languages, alwaysPlans, refuses: [...skeletons, "endDecay"] };
  },
  digest: ({ folder }): Promise<string> => folderDigest(folder),
  async load(info, options): Promise<Model> {
    const saved = await readCompact(info.folder);
    const tower = await loadTower({ ...options, imageSize: saved.imageSize });
    return autoregressiveModel(await loadCompact(saved, tower, options), info, options);
  },
};
