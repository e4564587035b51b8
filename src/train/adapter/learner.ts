import { parseControls } from "../../controls/controls.js";
import { meanOf } from "../../core/mean.js";
import type { Random } from "../../core/random.js";
import { search } from "../../decode/search.js";
import { readImage } from "../../images/source.js";
import { compileFrozen, type EngineOptions, precisionOf } from "../../models/engine.js";
import { signalWidth } from "../../models/signals.js";
import { traceDecoder } from "../../models/smolvlm/decoder.js";
import type { SmolVlmEncoding } from "../../models/smolvlm/encoding.js";
import type { AdapterDesign, SavedAdapter } from "../../models/smolvlm/folder.js";
import { loadSmolVlm, type SmolVlm } from "../../models/smolvlm/model.js";
import { FeatureCache } from "../../models/tower.js";
import { adapterShapes } from "../../networks/adapter.js";
import type { DecoderSize } from "../../networks/llama.js";
import { add, mul, sum } from "../../tensor/arithmetic.js";
import { gradients } from "../../tensor/gradients.js";
import { accumulate, adamW, type Moments, type Tensors, zeroed } from "../../tensor/optimisers.js";
import type { Feeds, Program } from "../../tensor/runtime.js";
import { elementCount, input, type Tensor, type Values } from "../../tensor/tensor.js";
import type { Example } from "../examples.js";
import type { Learner, Loss, StepSettings, Visit } from "../learner.js";
import { KINDS, marginLoss, traceAnswers } from "../penalties.js";
import type { Sequence } from "../sequences.js";
import { extendedSequence } from "../sequences.js";
import { type Answer, pack } from "./packing.js";
import { marginOf, preferenceFeeds, preferenceLoss } from "./preference.js";
import { sequencesOf } from "./sequences.js";

const WEIGHT_DECAY = 0.01;
/** Every token has a row as long as the vocabulary, so only this many texts are scored in one pass. */
const SCORED_A_PASS = 5;

/**
 * Adam moves every number about as far, so the rate must suit what a parameter is added to. Signals join small
 * activations in every layer at once, so they get a small one. `wanted` scales an embedding, and has far to go.
 */
function rateFactor(name: string, { layers }: DecoderSize): number {
  if (name.endsWith(".wanted")) return 4;
  if (name.endsWith(".signals")) return name === `${layers}.signals` ? 0.7 : 0.15;
  return 1;
}

/** An adapter that changes nothing yet: of each low-rank pair, only the first matrix is random. */
export function freshAdapter(
  size: DecoderSize,
  { rank, signals }: Pick<AdapterDesign, "rank" | "signals">,
  random: Random,
): Tensors {
  const start = ([name, shape]: [string, readonly number[]]): [string, Values] => {
    const data = new Float32Array(elementCount(shape));
    return [
      name,
      { shape, data: name.endsWith(".down") ? data.map(() => random.normal() / Math.sqrt(shape[0])) : data },
    ];
  };
  return Object.fromEntries(Object.entries(adapterShapes(size, rank, signalWidth(signals))).map(start));
}

/** The graph from `pack`'s feeds to the summed `loss`, and to the gradient, margins included, as `NAME.gradient` for each parameter. */
function compileGradients(
  { decoder, tokenizer }: SmolVlm,
  inputs: Record<string, Tensor>,
  options: EngineOptions,
  prefers: boolean,
): Promise<Program> {
  // The head stays exact: its gradient has a long tail of small probabilities, which eight bits would round to zero.
  const kernel = precisionOf(options) === "float32" ? "float32" : "rotated";
  const { logProbabilities } = traceDecoder(
    decoder.backbone,
    { layers: kernel, head: "float32" },
    decoder.steering.adaptation,
  );
  const { likelihoods, repeatLoss } = traceAnswers(logProbabilities);
  const loss = mul(sum(likelihoods), -1);
  const margin = marginLoss(logProbabilities, input("forbidden", ["rows", KINDS]), tokenizer);
  const imitation = add(add(loss, margin), repeatLoss);
  const traced = gradients(
    prefers ? add(imitation, preferenceLoss(logProbabilities)) : imitation,
    Object.values(inputs),
  );
  const outputs = Object.fromEntries(Object.keys(inputs).map((name, index) => [`${name}.gradient`, traced[index]]));
  return compileFrozen({ loss, ...outputs }, decoder.backbone.pin, "trainer", options);
}

interface LearnerSettings {
  /** As for `sequencesOf`. */
  readonly captioned?: boolean;
  /** The weights that a run with drafts began with. It learns to prefer each correction more than they did. */
  readonly reference?: Tensors;
}

/** One image's sequences, packed into one pass. */
interface Pass extends ReturnType<typeof pack> {
  readonly sequences: readonly Sequence[];
  readonly encoding: SmolVlmEncoding;
}

/** Teaches SmolVLM's adapter, whose `parameters` change in place. */
export async function adapterLearner(
  { backbone, design, parameters }: Omit<SavedAdapter, "training">,
  options: EngineOptions,
  { captioned = false, reference }: LearnerSettings = {},
): Promise<Learner> {
  const inputs = Object.fromEntries(Object.entries(parameters).map(([name, { shape }]) => [name, input(name, shape)]));
  const model = await loadSmolVlm(backbone, options, { design, parameters: inputs, feeds: parameters });
  const program = await compileGradients(model, inputs, options, reference !== undefined).catch(
    async (error: unknown) => {
      await model.close();
      throw error;
    },
  );
  const cache = new FeatureCache(model.tower, options.cacheDir);

  const featuresOf = ({ hash, path }: Example): Promise<Values> =>
    cache.features(hash, () => readImage(path as string));

  /** Adds up `lossOf` over the visits, each packed into one pass. */
  const summed = async (
    visits: readonly Visit[],
    signal: AbortSignal | undefined,
    decoys: boolean,
    lossOf: (pass: Pass) => Promise<number>,
  ): Promise<Loss> => {
    let [total, tokens] = [0, 0];
    for (const { example, features, random } of visits) {
      signal?.throwIfAborted();
      const [sequences, encoding] = [sequencesOf(example, random, captioned), await model.encode(features)];
      const { feeds, answers } = pack(sequences, encoding, model.decoder, decoys ? random : undefined);
      total += await lossOf({ feeds, answers, sequences, encoding });
      tokens += answers.filter(({ target, rejected }) => target !== undefined && !rejected).length;
    }
    return { total, tokens };
  };

  /** The log-probability of each answer's target. */
  const read = async (feeds: Feeds, answers: readonly Answer[]): Promise<number[]> => {
    const { data, shape } = (await model.decoder.program.run(feeds)).logProbabilities;
    return answers.map(({ target }, row) => data[row * shape[1] + (target as number)]);
  };

  const referenceMargins = async ({ sequences, encoding }: Pass): Promise<Map<number, number>> => {
    const paired = sequences.filter(({ draft }) => draft !== undefined);
    if (paired.length === 0) return new Map();
    const { feeds, answers } = pack(paired, encoding, model.decoder);
    const likelihoods = await read({ ...reference, ...feeds }, answers);
    return new Map(paired.map((sequence, at) => [sequences.indexOf(sequence), marginOf(answers, likelihoods, at)]));
  };

  return {
    features: featuresOf,
    loss: (visits: readonly Visit[], signal?: AbortSignal): Promise<Loss> =>
      summed(visits, signal, false, async ({ feeds, answers }) =>
        (await read(feeds, answers)).reduce(
          (nats, likelihood, row) => nats - (answers[row].rejected ? 0 : likelihood),
          0,
        ),
      ),
    async gradients(visits: readonly Visit[], signal?: AbortSignal): Promise<Loss & { gradients: Tensors }> {
      const totals = zeroed(parameters);
      const loss = await summed(visits, signal, true, async (pass) => {
        const pairs = reference && preferenceFeeds(pass.answers, await referenceMargins(pass));
        const results = await program.run({ ...parameters, ...pass.feeds, ...pairs });
        accumulate(totals, Object.fromEntries(Object.keys(totals).map((name) => [name, results[`${name}.gradient`]])));
        return results.loss.data[0];
      });
      return { ...loss, gradients: totals };
    },
    async likelihoods(example: Example): Promise<number[]> {
      const encoding = await model.encode(await featuresOf(example));
      const waiting = (example.extended ?? []).map((text) => extendedSequence(text));
      const means: number[] = [];
      while (waiting.length > 0) {
        const sequences = waiting.splice(0, SCORED_A_PASS);
        const { feeds, answers } = pack(sequences, encoding, model.decoder);
        const all = await read(feeds, answers);
        means.push(...sequences.map((_, at) => meanOf(all.filter((_, row) => answers[row].sequence === at))));
      }
      return means;
    },
    update: async (found: Tensors, moments: Moments, { rate, ...settings }: StepSettings): Promise<void> =>
      adamW(parameters, found, moments, {
        ...settings,
        decay: WEIGHT_DECAY,
        rateOf: (name) => rate * rateFactor(name, model.decoder.backbone.decoder),
      }),
    async caption(example: Example): Promise<string> {
      const request = parseControls({ style: design.styles[0] });
      const encoding = await model.encode(await featuresOf(example));
      return (await search(encoding.scorer(request), model.tokenizer, request)).text;
    },
    close: async (): Promise<void> => void (await Promise.all([program.close(), model.close()])),
  };
}
