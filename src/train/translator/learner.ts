import { createHash } from "node:crypto";
import { parseControls } from "../../controls/controls.js";
import { Random } from "../../core/random.js";
import type { EngineOptions } from "../../models/engine.js";
import { cachedFeatures } from "../../models/tower.js";
import { loadReader, NAME, READER_VARIANT, readAs, T5, type Word } from "../../models/translator/english.js";
import { feedsOf } from "../../models/translator/feeds.js";
import type { SavedLanguage } from "../../models/translator/folder.js";
import { Lexicon, type Option, type Sentence } from "../../models/translator/lexicon.js";
import { translationOf } from "../../models/translator/writer.js";
import { BAGS, type Bag, POINTER_SIZE, Pointer } from "../../networks/pointer.js";
import { add, mul, sum } from "../../tensor/arithmetic.js";
import { hardwareOf } from "../../tensor/device.js";
import { gradients } from "../../tensor/gradients.js";
import { pick } from "../../tensor/layers.js";
import { accumulate, muon, type Tensors, zeroed } from "../../tensor/optimisers.js";
import { compile, type Feeds } from "../../tensor/runtime.js";
import { gather } from "../../tensor/shaping.js";
import { constant, input, sizeOf, type Tensor, type Values } from "../../tensor/tensor.js";
import type { Example } from "../examples.js";
import type { Learner, Loss, Visit } from "../learner.js";

const WEIGHT_DECAY = 0.3;
/** A few thousand pairs are soon learned by heart, so much is hidden: of the activations, and of the features. */
const [DROPOUT, FEATURE_DROPOUT] = [0.3, 0.08];
/** Each row takes one of this many fixed dropout masks, which is much cheaper than drawing its own. */
const MASKS = 997;
/** How much finding the next noun counts, beside finding the next word. */
const NOUN_WEIGHT = 0.3;
/** A step's pairs are sorted by length and passed this many at a time, so that little of a pass is padding. */
const PAIRS_A_PASS = 8;
/** Most features are in few steps, so each must learn more from one. */
const FEATURE_RATE = 4;
/** The feature of a right answer that the lexicon did not offer. It is read, but nothing is learned from choosing it. */
export const UNOFFERED = "unoffered";

export interface PairExample extends Example {
  readonly words: readonly Word[];
  readonly sentence: Sentence;
  readonly answers: readonly Option[];
}

function dropout(): (x: Tensor) => Tensor {
  const random = new Random(0);
  const rows = Object.fromEntries([BAGS.slotBags, BAGS.stepBags].map((axis) => [axis, input(axis, [axis], "int32")]));
  return (x) => {
    const data = new Float32Array(MASKS * sizeOf(x, 1)).map(() => (random.chance(DROPOUT) ? 0 : 1 / (1 - DROPOUT)));
    return mul(x, gather(constant({ data, shape: [MASKS, sizeOf(x, 1)] }), rows[x.shape[0]]));
  };
}

function lossOf(logProbabilities: Tensor, targets: string): Tensor {
  const picked = pick(logProbabilities, input(targets, [BAGS.stepBags], "int32"));
  return mul(sum(mul(picked, input("counted", picked.shape))), -1);
}

/** The right answers for `feedsOf`'s rows. */
function targetFeeds(examples: readonly PairExample[], steps: number): Feeds & { counted: Values } {
  const shape = [examples.length * steps];
  const [answers, nextNouns, counted] = [
    new Int32Array(shape[0]),
    new Int32Array(shape[0]),
    new Float32Array(shape[0]),
  ];
  for (const [index, example] of examples.entries()) {
    for (const [at, answer] of example.answers.entries()) {
      answers[index * steps + at] = example.sentence.options.indexOf(answer);
      nextNouns[index * steps + at] = example.answers.slice(at).find(({ gender }) => gender)?.slot ?? 0;
      counted[index * steps + at] = Number(!answer.features.includes(UNOFFERED));
    }
  }
  return {
    answers: { data: answers, shape },
    nextNouns: { data: nextNouns, shape },
    counted: { data: counted, shape: [...shape, 1] },
  };
}

/** Teaches one language's pointer network, whose `parameters` change in place. */
export async function translatorLearner(
  lang: string,
  { tables, features, parameters }: SavedLanguage,
  options: EngineOptions,
): Promise<Learner> {
  const reader = await loadReader(options);
  const { features: table, ...weights } = parameters;
  const inputs = Object.fromEntries(Object.entries(weights).map(([name, { shape }]) => [name, input(name, shape)]));
  const network = new Pointer(POINTER_SIZE, inputs);
  const [plain, noisy] = [network.trace().options, network.trace(dropout())];
  const [loss, learned] = [lossOf(noisy.options, "answers"), Object.entries({ ...inputs, ...noisy.bags })];
  const traced = gradients(
    add(loss, mul(lossOf(noisy.nouns, "nextNouns"), NOUN_WEIGHT)),
    learned.map(([, tensor]) => tensor),
  );
  const outputs = Object.fromEntries(learned.map(([name], at) => [`${name}.gradient`, traced[at]]));
  const hardware = hardwareOf(options);
  const [trainer, judge, scorer] = await Promise.all(
    [{ loss, ...outputs }, { loss: lossOf(plain, "answers") }, { options: plain }].map((graph) =>
      compile(graph as Record<string, Tensor>, hardware),
    ),
  );
  const matrices = Object.entries(weights).filter(([name]) => name.endsWith(".weight"));
  const optimiser = await muon(Object.fromEntries(matrices), hardware);
  const ids = new Map(features.map((name, id) => [name, id]));
  const read = new Map<Example, Values>();

  /** With `totals`, it adds the gradients to them. */
  const pass = async (visits: readonly Visit[], signal?: AbortSignal, totals?: Tensors): Promise<Loss> => {
    const waiting = visits
      .map((visit) => ({ ...visit, example: visit.example as PairExample }))
      .sort((a, b) => a.example.answers.length - b.example.answers.length);
    let [total, tokens] = [0, 0];
    while (waiting.length > 0) {
      signal?.throwIfAborted();
      const some = waiting.splice(0, PAIRS_A_PASS);
      const batch = some.map(({ example: { sentence, answers }, features: english }) => ({
        sentence,
        english,
        chosen: answers.slice(0, -1),
      }));
      const [{ random }] = some;
      const get = (name: string): number | undefined => (random.chance(FEATURE_DROPOUT) ? undefined : ids.get(name));
      const { feeds, rows, steps } = feedsOf(batch, totals ? { get } : ids, table);
      const targets = targetFeeds(
        some.map(({ example }) => example),
        steps,
      );
      const masks = (["slotBags", "stepBags"] as const).map((bag) => {
        const data = Int32Array.from(rows[bag], () => random.integer(0, MASKS - 1));
        return [BAGS[bag], { data, shape: [data.length] }];
      });
      const results = await (totals ? trainer : judge).run({
        ...weights,
        ...feeds,
        ...targets,
        ...Object.fromEntries(masks),
      });
      total += results.loss.data[0];
      tokens += targets.counted.data.reduce((a, b) => a + b);
      if (!totals) continue;
      const { features: ofTable, ...ofWeights } = totals;
      accumulate(
        ofWeights,
        Object.fromEntries(Object.keys(weights).map((name) => [name, results[`${name}.gradient`]])),
      );
      for (const bag of Object.keys(BAGS) as Bag[]) spread(results[`${bag}.gradient`], rows[bag], ofTable.data);
    }
    return { total, tokens };
  };

  return {
    async features(example: Example): Promise<Values> {
      const { words } = example as PairExample;
      const key = createHash("sha256").update(readAs(words).join(" ")).digest("hex");
      const id = `${T5.revision}-${READER_VARIANT}`;
      const found =
        read.get(example) ?? (await cachedFeatures(id, key, () => reader.features(words), options.cacheDir));
      read.set(example, found);
      return found;
    },
    loss: pass,
    async gradients(visits, signal): Promise<Loss & { gradients: Tensors }> {
      const totals = zeroed(parameters);
      return { ...(await pass(visits, signal, totals)), gradients: totals };
    },
    likelihoods: async (): Promise<number[]> => [],
    update: (found, moments, { rate, ...settings }): Promise<void> =>
      optimiser.step(parameters, found, moments, {
        ...settings,
        decay: WEIGHT_DECAY,
        rateOf: (name) => (name.endsWith(".weight") ? rate : FEATURE_RATE * rate),
      }),
    async caption(example: Example): Promise<string> {
      const program = { run: (feeds: Feeds): ReturnType<typeof scorer.run> => scorer.run({ ...weights, ...feeds }) };
      const writer = { lexicon: new Lexicon(tables), ids, table, program };
      const english = (example as PairExample).words.map(({ text }) => text).join(" ");
      const write = await translationOf(writer, reader, english, [NAME]);
      return (await write(parseControls({ lang, enforce: false }))).text;
    },
    async close(): Promise<void> {
      await Promise.all([reader, trainer, judge, scorer, optimiser].map((part) => part.close()));
    },
  };
}

/** Adds each row of a bag's gradient to the rows of the table that it summed. */
function spread(
  { data, shape: [, width] }: Values,
  rows: (readonly number[] | undefined)[],
  table: Float32Array,
): void {
  for (const [row, ids = []] of rows.entries()) {
    const from = row * width;
    for (const id of ids) for (let i = 0, to = id * width; i < width; i++) table[to + i] += data[from + i];
  }
}
