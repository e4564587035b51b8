import { type Adaptation, type DecoderOutputs, SMOLLM, smollm } from "../../networks/smollm.js";
import { frozenWeights } from "../../networks/weights.js";
import type { Kernel } from "../../tensor/frozen.js";
import type { Feeds } from "../../tensor/runtime.js";
import type { Safetensors } from "../../tensor/safetensors.js";
import { input, type Tensor, type Values } from "../../tensor/tensor.js";

const { layers, width, narrow } = SMOLLM;
const CACHE_NAMES = Array.from({ length: 2 * layers }, (_, index) => `cache.${index}`);
const ENTRY_NAMES = CACHE_NAMES.map((name) => `${name}.new`);
/** Added to the score of a slot that a token must not see. */
const HIDDEN = -1e30;

/** A token in the cache or on its way there. */
export interface Node {
  /** The token before it. The tokens of all beams, or of all an image's captions, form one tree. */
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

export function stackRows(rows: readonly Float32Array[], columns: number): Values {
  const data = new Float32Array(rows.length * columns);
  for (const [index, row] of rows.entries()) data.set(row, index * columns);
  return { data, shape: [rows.length, columns] };
}

export function splitRows({ data, shape: [rows, columns] }: Values): Float32Array[] {
  return Array.from({ length: rows }, (_, row) => data.subarray(row * columns, (row + 1) * columns));
}

export function embeddingOf(file: Safetensors, token: number): Float32Array {
  return file.readRow("model.text_model.embed_tokens.weight", token);
}

export interface Kernels {
  readonly layers: Kernel;
  readonly head: Kernel;
}

export function traceDecoder(file: Safetensors, kernels: Kernels, adapter?: Adaptation): DecoderOutputs {
  const inputs = {
    embeddings: input("embeddings", ["tokens", width]),
    positions: input("positions", [1, "tokens"], "int64"),
    mask: input("mask", ["tokens", "cached+tokens"]),
    cache: CACHE_NAMES.map((name) => input(name, ["cached", narrow])),
    asked: input("asked", ["rows"], "int32"),
  };
  const kernelOf = (name: string): Kernel => (name === "lm_head" ? kernels.head : kernels.layers);
  return smollm(inputs, frozenWeights(file, kernelOf), adapter);
}

/** The outputs that `TokenCache.store` reads. */
export function cacheOutputs({ entries }: DecoderOutputs): Record<string, Tensor> {
  return Object.fromEntries(entries.map((entry, index) => [ENTRY_NAMES[index], entry]));
}

/**
 * The keys and values of a tree of tokens. Each token has one slot, whichever beams descend from it, so nothing is
 * copied when beams fork or are reordered.
 */
export class TokenCache {
  #occupants: (Node | undefined)[] = [];
  #tensors: Float32Array[] = CACHE_NAMES.map(() => new Float32Array(0));

  clone(): TokenCache {
    const copy = new TokenCache();
    copy.#occupants = [...this.#occupants];
    copy.#tensors = this.#tensors.map((tensor) => tensor.slice());
    return copy;
  }

  /** The decoder's inputs for reading `nodes`, each of which sees its ancestors, and for what follows `asked`. */
  feeds(nodes: readonly Node[], asked: readonly Node[]): Feeds {
    const cached = this.#occupants.length;
    const columns = new Map([...this.#occupants, ...nodes].map((node, column) => [node, column]));
    const columnOf = (node: Node): number => columns.get(node) as number;
    const span = cached + nodes.length;
    const mask = new Float32Array(nodes.length * span).fill(HIDDEN);
    for (const [row, node] of nodes.entries()) {
      for (let seen: Node | undefined = node; seen; seen = seen.parent) mask[row * span + columnOf(seen)] = 0;
    }
    const cache = this.#tensors.map((tensor) => ({
      data: tensor.subarray(0, cached * narrow),
      shape: [cached, narrow],
    }));
    return {
      ...Object.fromEntries(CACHE_NAMES.map((name, index) => [name, cache[index]])),
      embeddings: stackRows(
        nodes.map((node) => node.embedding),
        width,
      ),
      positions: { data: BigInt64Array.from(nodes, (node) => BigInt(node.position)), shape: [1, nodes.length] },
      mask: { data: mask, shape: [nodes.length, span] },
      asked: { data: Int32Array.from(asked, (node) => columnOf(node) - cached), shape: [asked.length] },
    };
  }

  /** Keeps what the decoder made of `nodes`. Tokens that are not their ancestors give up their slots. */
  store(nodes: readonly Node[], outputs: Readonly<Record<string, Values>>): void {
    const alive = new Set<Node | undefined>();
    for (const node of nodes) {
      for (let kept: Node | undefined = node; kept && !alive.has(kept); kept = kept.parent) alive.add(kept);
    }
    this.#occupants = this.#occupants.map((node) => (alive.has(node) ? node : undefined));
    const slots = nodes.map((node) => {
      const free = this.#occupants.indexOf(undefined);
      const slot = free < 0 ? this.#occupants.length : free;
      this.#occupants[slot] = node;
      return slot;
    });

    const needed = this.#occupants.length * narrow;
    this.#tensors = this.#tensors.map((old, index) => {
      const tensor = old.length >= needed ? old : new Float32Array(Math.ceil(1.5 * needed));
      if (tensor !== old) tensor.set(old);
      for (const [row, entry] of splitRows(outputs[ENTRY_NAMES[index]]).entries())
        tensor.set(entry, slots[row] * narrow);
      return tensor;
    });
  }
}
