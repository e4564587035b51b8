import type { Random } from "../../core/random.js";
import { parseControls } from "../../decode/controls.js";
import { search } from "../../decode/search.js";
import { readImage } from "../../images/source.js";
import { compileFrozen, type EngineOptions } from "../../models/engine.js";
import { SIGNALS } from "../../models/signals.js";
import { traceDecoder } from "../../models/smolvlm/decoder.js";
import { loadSmolVlm, type SmolVlm } from "../../models/smolvlm/model.js";
import { SMOLVLM } from "../../models/smolvlm/source.js";
import { FeatureCache } from "../../models/tower.js";
import { adapterShapes } from "../../networks/adapter.js";
import { SMOLLM } from "../../networks/smollm.js";
import { accumulate, adamW, type Moments, type Tensors, zeroed } from "../../tensor/adamw.js";
import { add, mul, sum } from "../../tensor/arithmetic.js";
import { gradients } from "../../tensor/gradients.js";
import { pick } from "../../tensor/layers.js";
import type { Feeds, Program } from "../../tensor/runtime.js";
import { elementCount, input, type Tensor, type Values } from "../../tensor/tensor.js";
import type { Example } from "../examples.js";
import type { Learner, Loss, Pace, Visit } from "../learner.js";
import { KINDS, marginLoss } from "../margin.js";
import { lessonsOf } from "./lessons.js";
import { pack } from "./packing.js";

const WEIGHT_DECAY = 0.01;

/**
 * Adam moves every number about as far, so the rate must suit what a parameter is added to. Signals join small
 * activations in every layer at once, so they get a small one. `wanted` scales an embedding, and has far to go.
 */
function rateFactor(name: string): number {
  if (name.endsWith(".wanted")) return 4;
  if (name.endsWith(".signals")) return name === `${SMOLLM.layers}.signals` ? 0.7 : 0.15;
  return 1;
}

/** An adapter that changes nothing yet: of each low-rank pair, only the first matrix is random. */
export function freshAdapter(rank: number, random: Random): Tensors {
  const start = ([name, shape]: [string, readonly number[]]): [string, Values] => {
    const data = new Float32Array(elementCount(shape));
    return [
      name,
      { shape, data: name.endsWith(".down") ? data.map(() => random.normal() / Math.sqrt(shape[0])) : data },
    ];
  };
  return Object.fromEntries(Object.entries(adapterShapes(rank, SIGNALS)).map(start));
}

/** The graph from `pack`'s feeds to the summed `loss`, and to the gradient, margin included, as `NAME.gradient` for each parameter. */
function compileGradients(
  { decoder, tokenizer }: SmolVlm,
  inputs: Record<string, Tensor>,
  options: EngineOptions,
): Promise<Program> {
  // The head stays exact: its gradient has a long tail of small probabilities, which eight bits would round to zero.
  const kernel = options.precision === "float32" ? "float32" : "rotated";
  const { logProbabilities } = traceDecoder(
    decoder.file,
    { layers: kernel, head: "float32" },
    decoder.steering.adaptation,
  );
  const loss = mul(sum(pick(logProbabilities, input("targets", ["rows"], "int32"))), -1);
  const margin = marginLoss(logProbabilities, input("forbidden", ["rows", KINDS]), tokenizer);
  const traced = gradients(add(loss, margin), Object.values(inputs));
  const outputs = Object.fromEntries(Object.keys(inputs).map((name, index) => [`${name}.gradient`, traced[index]]));
  return compileFrozen({ loss, ...outputs }, SMOLVLM, "trainer", options);
}

/** Teaches SmolVLM's adapter, starting from `parameters`. */
export async function adapterLearner(parameters: Tensors, options: EngineOptions): Promise<Learner> {
  const inputs = Object.fromEntries(Object.entries(parameters).map(([name, { shape }]) => [name, input(name, shape)]));
  const model = await loadSmolVlm(options, { parameters: inputs, feeds: parameters });
  const program = await compileGradients(model, inputs, options).catch(async (error: unknown) => {
    await model.close();
    throw error;
  });
  const cache = new FeatureCache(model.tower, options.cacheDir);

  const featuresOf = ({ hash, path }: Example): Promise<Values> =>
    cache.features(hash, () => readImage(path as string));

  /** Adds up `lossOf` over the visits, each packed into one pass. */
  const summed = async (
    visits: readonly Visit[],
    signal: AbortSignal | undefined,
    lossOf: (feeds: Feeds, targets: Int32Array) => Promise<number>,
  ): Promise<Loss> => {
    let [total, tokens] = [0, 0];
    for (const { example, features, random } of visits) {
      signal?.throwIfAborted();
      const lessons = lessonsOf(example.texts, random);
      const { feeds, targets } = pack(lessons, await model.encode(features), model.decoder.steering, model.tokenizer);
      total += await lossOf(feeds, targets);
      tokens += targets.length;
    }
    return { total, tokens };
  };

  return {
    features: featuresOf,
    loss: (visits: readonly Visit[], signal?: AbortSignal): Promise<Loss> =>
      summed(visits, signal, async (feeds, targets) => {
        const { data, shape } = (await model.decoder.program.run(feeds)).logProbabilities;
        return [...targets].reduce((nats, target, row) => nats - data[row * shape[1] + target], 0);
      }),
    async gradients(visits: readonly Visit[], signal?: AbortSignal): Promise<Loss & { gradients: Tensors }> {
      const totals = zeroed(parameters);
      const loss = await summed(visits, signal, async (feeds, data) => {
        const results = await program.run({ ...parameters, ...feeds, targets: { data, shape: [data.length] } });
        accumulate(totals, Object.fromEntries(Object.keys(totals).map((name) => [name, results[`${name}.gradient`]])));
        return results.loss.data[0];
      });
      return { ...loss, gradients: totals };
    },
    update: async (found: Tensors, moments: Moments, { rate, ...pace }: Pace): Promise<void> =>
      adamW(parameters, found, moments, { ...pace, decay: WEIGHT_DECAY, rateOf: (name) => rate * rateFactor(name) }),
    async caption(example: Example): Promise<string> {
      const request = parseControls({});
      const encoding = await model.encode(await featuresOf(example));
      return (await search(encoding.scorer(request), model.tokenizer, request)).text;
    },
    close: async (): Promise<void> => void (await Promise.all([program.close(), model.close()])),
  };
}
