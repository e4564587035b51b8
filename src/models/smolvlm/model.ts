import type { Request } from "../../decode/request.js";
import type { Scorer, Step } from "../../decode/scorer.js";
import type { Values } from "../../tensor/tensor.js";
import { loadTokenizer } from "../../text/tokenizer.js";
import { compileFrozen, type EngineOptions } from "../engine.js";
import type { Encoding, Model } from "../model.js";
import { basePrompt } from "./base-prompt.js";
import { cacheOutputs, chain, embeddingOf, grow, type Node, splitRows, traceDecoder } from "./decoder.js";
import { type ImagePrefix, readPrefix } from "./image-prefix.js";
import { openSmolVlm, SMOLVLM } from "./source.js";
import { loadTower } from "./tower.js";

export async function loadSmolVlm(name: string, options: EngineOptions): Promise<Model> {
  const { weights, tokenizerPath } = await openSmolVlm(options);
  const tokenizer = await loadTokenizer(tokenizerPath, "<end_of_utterance>");
  const tower = await loadTower(weights, options);
  const traced = traceDecoder(weights, options.precision ?? "int8");
  const outputs = { logProbabilities: traced.logProbabilities, ...cacheOutputs(traced) };
  const decoder = await compileFrozen(outputs, SMOLVLM, "decoder", options);

  function scorer(prefix: ImagePrefix, request: Request): Scorer {
    const cache = prefix.cache.clone();
    let tips: readonly Node[] = [];
    const read = async (nodes: readonly Node[], asked: readonly Node[]): Promise<Float32Array[]> => {
      const results = await decoder.run(cache.feeds(nodes, asked));
      cache.store(nodes, results);
      tips = asked;
      return splitRows(results.logProbabilities);
    };
    return {
      async start(given: readonly Omit<Step, "parent">[]): Promise<Float32Array> {
        const tokens = [...basePrompt(request, tokenizer), ...given.map((step) => step.token)];
        const nodes = chain(
          prefix.last,
          tokens.map((token) => embeddingOf(weights, token)),
        );
        return (await read(nodes, nodes.slice(-1)))[0];
      },
      advance(steps: readonly Step[]): Promise<Float32Array[]> {
        const nodes = steps.map((step) => grow(tips[step.parent], embeddingOf(weights, step.token)));
        return read(nodes, nodes);
      },
    };
  }

  return {
    name,
    tower,
    tokenizer,
    async encode(features: Values): Promise<Encoding> {
      const prefix = await readPrefix(features, weights, decoder);
      return { scorer: (request: Request): Scorer => scorer(prefix, request) };
    },
    async close(): Promise<void> {
      await Promise.all([tower.close(), decoder.close()]);
      weights.close();
    },
  };
}
