import { type Adaptation, type DecoderOutputs, type Seat, SMOLLM, smollm } from "../../networks/smollm.js";
import { frozenWeights } from "../../networks/weights.js";
import type { Kernel } from "../../tensor/frozen.js";
import { stackRows } from "../../tensor/rows.js";
import type { Feeds } from "../../tensor/runtime.js";
import type { Safetensors } from "../../tensor/safetensors.js";
import { input, type Tensor } from "../../tensor/tensor.js";
import { cacheName, entryName, TokenCache } from "../token-tree.js";
import { seated } from "./shared-passes.js";

const { layers, width, narrow } = SMOLLM;

export interface Node {
  readonly parent?: Node;
  readonly position: number;
  readonly embedding: Float32Array;
}

export function grow(parent: Node | undefined, embedding: Float32Array): Node {
  return { parent, position: parent ? parent.position + 1 : 0, embedding };
}

/** A run of tokens after `parent`. */
export function chain(parent: Node | undefined, embeddings: readonly Float32Array[]): Node[] {
  const nodes: Node[] = [];
  for (const embedding of embeddings) nodes.push(grow(nodes.at(-1) ?? parent, embedding));
  return nodes;
}

export function embeddingOf(file: Safetensors, token: number): Float32Array {
  return file.readRow("model.text_model.embed_tokens.weight", token);
}

export interface Kernels {
  readonly layers: Kernel;
  readonly head: Kernel;
}

function seatInputs(seat: number, seats: number): Seat {
  const [own, cached] = [seats > 1 ? seated("own", seat) : "tokens", seated("cached", seat)];
  return {
    own: seats > 1 ? input(own, [own], "int32") : undefined,
    mask: input(seated("mask", seat), [own, `${cached}+${own}`]),
    cache: Array.from({ length: 2 * layers }, (_, index) => input(seated(cacheName(index), seat), [cached, narrow])),
  };
}

/** With several `seats`, the graph is for `sharePasses`. */
export function traceDecoder(
  file: Safetensors,
  kernels: Kernels,
  adapter?: Adaptation,
  seats: number = 1,
): DecoderOutputs {
  const inputs = {
    embeddings: input("embeddings", ["tokens", width]),
    positions: input("positions", [1, "tokens"], "int64"),
    seats: Array.from({ length: seats }, (_, seat) => seatInputs(seat, seats)),
    asked: input("asked", ["rows"], "int32"),
  };
  const kernelOf = (name: string): Kernel => (name === "lm_head" ? kernels.head : kernels.layers);
  return smollm(inputs, frozenWeights(file, kernelOf), adapter);
}

/** The outputs that `TokenCache.store` reads. */
export function cacheOutputs({ entries }: DecoderOutputs): Record<string, Tensor> {
  return Object.fromEntries(entries.map((entry, index) => [entryName(index), entry]));
}

export function emptyCache(): TokenCache {
  return new TokenCache(2 * layers, narrow);
}

/** The decoder's inputs that say what `nodes` are, and where. */
export function nodeFeeds(nodes: readonly Node[]): Feeds {
  const embeddings = nodes.map((node) => node.embedding);
  return {
    embeddings: stackRows(embeddings, width),
    positions: { data: BigInt64Array.from(nodes, (node) => BigInt(node.position)), shape: [1, nodes.length] },
  };
}
