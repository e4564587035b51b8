import { EncoderDecoder } from "../../networks/encoder-decoder.js";
import { type Hardware, hardwareOf } from "../../tensor/device.js";
import { compile, type Program } from "../../tensor/runtime.js";
import { constant, input, type Tensor, type Values } from "../../tensor/tensor.js";
import { subwordTokenizer } from "../../text/vocabulary.js";
import { cacheName, entryName } from "../token-tree.js";
import { blankImage, DECODER_INPUTS, ENCODER_INPUTS } from "./feeds.js";
import type { SavedNetwork } from "./folder.js";
import { Script } from "./script.js";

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
  const { logProbabilities, entries } = network.decode({ ...DECODER_INPUTS, cache }, { summary, layers });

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
