import type { Feeds, Program } from "../../tensor/runtime.js";
import type { Safetensors } from "../../tensor/safetensors.js";
import type { Values } from "../../tensor/tensor.js";
import { chain, embeddingOf, type Node, splitRows, TokenCache } from "./decoder.js";

/** `<|im_start|>User:<fake_token_around_image><global-img>` */
const BEFORE = [1, 11_126, 42, 49_189, 49_152];
/** `<fake_token_around_image>` */
const AFTER = [49_189];

/** The decoder's reading of an image. No adapter has a part in it, so every request and every caption shares it. */
export interface ImagePrefix {
  readonly cache: TokenCache;
  readonly last: Node;
}

/** `idle` gives the feeds that switch off the decoder's adapter for some number of tokens. */
export async function readPrefix(
  features: Values,
  file: Safetensors,
  decoder: Program,
  idle?: (tokens: number) => Feeds,
): Promise<ImagePrefix> {
  const [before, after] = [BEFORE, AFTER].map((tokens) => tokens.map((token) => embeddingOf(file, token)));
  const nodes = chain(undefined, [...before, ...splitRows(features), ...after]);
  const cache = new TokenCache();
  cache.store(nodes, await decoder.run({ ...cache.feeds(nodes, nodes.slice(-1)), ...idle?.(nodes.length) }));
  return { cache, last: nodes[nodes.length - 1] };
}
