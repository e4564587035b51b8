import type { Request } from "../../controls/request.js";
import { writePlan } from "../../decode/plan.js";
import type { Scorer, Step } from "../../decode/scorer.js";
import { ENGLISH } from "../../languages/english.js";
import type { Feeds, Program } from "../../tensor/runtime.js";
import type { Values } from "../../tensor/tensor.js";
import { splitRows } from "../../tensor/tensor.js";
import type { Tokenizer } from "../../text/tokenizer.js";
import { splitWords } from "../../text/words.js";
import type { Encoding } from "../autoregressive.js";
import type { DecodingState } from "../signals.js";
import type { TokenCache } from "../token-tree.js";
import type { OpenBackbone } from "./backbones.js";
import { chain, embeddingOf, emptyCache, grow, type Node, nodeFeeds } from "./decoder.js";
import type { Steering } from "./steering.js";

/** `<|im_start|>User:<fake_token_around_image><global-img>` */
const BEFORE = [1, 11_126, 42, 49_189, 49_152];
/** `<fake_token_around_image>` */
const AFTER = [49_189];

export interface Decoder {
  readonly backbone: OpenBackbone;
  readonly program: Pick<Program, "run">;
  readonly steering: Steering;
  readonly tokenizer: Tokenizer;
}

/** The keys and values of an image's tokens. No adapter has a part in them, so every request shares them. */
export class SmolVlmEncoding implements Encoding {
  readonly #decoder: Decoder;
  readonly #decoderFor: (request: Request) => Decoder;
  readonly #cache: TokenCache;
  readonly #tokens: readonly Node[];

  private constructor(decoder: Decoder, features: Values, decoderFor: (request: Request) => Decoder) {
    this.#decoder = decoder;
    this.#decoderFor = decoderFor;
    this.#cache = emptyCache(decoder.backbone.decoder);
    this.#tokens = chain(undefined, [...this.#embed(BEFORE), ...splitRows(features), ...this.#embed(AFTER)]);
  }

  /** `decoder` reads the image, and `decoderFor` gives the one that goes on from there. */
  static async of(
    decoder: Decoder,
    features: Values,
    decoderFor: (request: Request) => Decoder,
  ): Promise<SmolVlmEncoding> {
    const encoding = new SmolVlmEncoding(decoder, features, decoderFor);
    const nodes = encoding.#tokens;
    await encoding.#read(
      decoder,
      encoding.#cache,
      nodes,
      nodes.map(() => undefined),
      nodes.slice(-1),
    );
    return encoding;
  }

  /** Tokens that follow the image, or `parent`. */
  branch(tokens: readonly number[], parent: Node | undefined = this.#tokens.at(-1)): Node[] {
    return chain(parent, this.#embed(tokens));
  }

  /** The decoder's inputs for `nodes`, which may be several branches. */
  feeds(
    nodes: readonly Node[],
    states: readonly (DecodingState | undefined)[],
    asked: readonly Node[],
    cache: TokenCache = this.#cache,
    { steering }: Decoder = this.#decoder,
  ): Feeds {
    return { ...cache.feeds(nodes, asked), ...nodeFeeds(nodes), ...steering.feeds(states) };
  }

  scorer(request: Request): Scorer {
    const decoder = this.#decoderFor(request);
    return this.#scorer(decoder, request, decoder.steering.prompt(request), (step) => step.text);
  }

  async plan(request: Request, signal?: AbortSignal): Promise<string> {
    const decoder = this.#decoderFor(request);
    const { steering, tokenizer } = decoder;
    if (!steering.planning) return "";
    // A skeleton is no part of the caption, so the countdowns stand still while it is written.
    const scorer = this.#scorer(decoder, request, steering.planning.prompt(request), () => "");
    const plan = await writePlan(scorer, { ...tokenizer, end: steering.planning.end }, request, { signal });
    // Asked for a length, it sometimes slips into the caption's own words, such as "of" and "on".
    return splitWords(plan)
      .filter((word) => !ENGLISH.dangles(word))
      .join(" ");
  }

  #embed(tokens: readonly number[]): Float32Array[] {
    return tokens.map((token) => embeddingOf(this.#decoder.backbone.file, token));
  }

  async #read(
    decoder: Decoder,
    cache: TokenCache,
    nodes: readonly Node[],
    states: readonly (DecodingState | undefined)[],
    asked: readonly Node[],
  ): Promise<Float32Array[]> {
    const results = await decoder.program.run(this.feeds(nodes, states, asked, cache, decoder));
    cache.store(nodes, results);
    return splitRows(results.logProbabilities);
  }

  #scorer(
    decoder: Decoder,
    request: Request,
    prompt: readonly number[],
    captionAt: (step: Omit<Step, "parent">) => string,
  ): Scorer {
    const cache = this.#cache.clone();
    const stateOf = (step: Omit<Step, "parent">): DecodingState => ({ request, text: captionAt(step) });
    let tips: readonly Node[] = [];
    return {
      start: async (given: readonly Omit<Step, "parent">[]): Promise<Float32Array> => {
        const steps = [...prompt.map((token) => ({ token, text: "" })), ...given];
        const nodes = this.branch(steps.map((step) => step.token));
        tips = nodes.slice(-1);
        return (await this.#read(decoder, cache, nodes, steps.map(stateOf), tips))[0];
      },
      advance: (steps: readonly Step[]): Promise<Float32Array[]> => {
        tips = steps.map(({ parent, token }) => grow(tips[parent], embeddingOf(this.#decoder.backbone.file, token)));
        return this.#read(decoder, cache, tips, steps.map(stateOf), tips);
      },
    };
  }
}
