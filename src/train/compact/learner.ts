import { NO_CONTROLS } from "../../controls/request.js";
import { meanOf } from "../../core/mean.js";
import { skeletonFrom } from "../../decode/plan.js";
import { writeCaption } from "../../models/autoregressive.js";
import { blankImage } from "../../models/compact/feeds.js";
import type { SavedCompact } from "../../models/compact/folder.js";
import { CompactEncoding, compileNetwork, loadCompact } from "../../models/compact/model.js";
import { NOTHING, Script } from "../../models/compact/script.js";
import type { EngineOptions } from "../../models/engine.js";
import { hardwareOf } from "../../tensor/device.js";
import type { Moments, Tensors } from "../../tensor/optimisers.js";
import { muon } from "../../tensor/optimisers.js";
import { compile, type Program } from "../../tensor/runtime.js";
import type { Values } from "../../tensor/tensor.js";
import { subwordTokenizer } from "../../text/vocabulary.js";
import type { Example } from "../examples.js";
import type { Learner, Loss, StepSettings, Visit } from "../learner.js";
import type { Corpus } from "./corpus.js";
import { dropOut, type Images, regionsOf } from "./images.js";
import { sumPasses, traceObjective } from "./objective.js";
import { feedsOf, passesOf, type Row, rowsOf, targetsIn } from "./packing.js";
import { type Material, scoredSequences, sequencesOf, trueSkeletons } from "./sequences.js";
import type { Skeletons } from "./skeletons.js";
import { isFixed } from "./weights.js";

const WEIGHT_DECAY = 0.1;

export interface Data {
  readonly corpus: Corpus;
  readonly skeletons: Skeletons;
  readonly images: Images;
}

/** The matrices that Muon trains. AdamW has the rest: vectors, and tables with a row for each token or signal. */
const HIDDEN_MATRIX = /(?<!tokens|head|labels|geometry)\.weight$/;

function rateFactor(name: string): number {
  if (isFixed(name)) return 0;
  if (name === "tokens.weight") return 6;
  return HIDDEN_MATRIX.test(name) || name.endsWith(".gain") ? 1 : 3;
}

function labelCounts(material: Material, labels: ReadonlyMap<string, number>): Float32Array {
  const counts = new Float32Array(labels.size + 1);
  for (const skeleton of trueSkeletons(material)) {
    for (const lemma of skeleton) if (labels.has(lemma)) counts[labels.get(lemma) as number]++;
    counts[labels.size]++;
  }
  return counts;
}

/** Teaches the writer of `model`, whose parameters it changes in place. A separate predictor stays as it is. */
export async function compactLearner(model: SavedCompact, data: Data, options: EngineOptions): Promise<Learner> {
  const { design, parameters } = model.writer;
  const { corpus, skeletons, images } = data;
  const script = new Script(design, subwordTokenizer(model.writer.vocabulary));
  const labels = new Map(model.writer.labels.map((lemma, index) => [lemma, index]));
  const { likelihoods, gradients } = traceObjective(model.writer, script.tokenizer);
  const hardware = hardwareOf(options);
  const [forward, backward] = [
    await compile({ likelihoods }, hardware),
    await compile({ likelihoods, ...gradients }, hardware),
  ];
  const hidden = Object.entries(parameters).filter(([name]) => HIDDEN_MATRIX.test(name));
  const optimiser = await muon(Object.fromEntries(hidden), hardware);
  const predictor = model.predictor && (await compileNetwork(model.predictor, hardware));
  const predictions = new Map<Example, string[] | undefined>();

  const materialOf = (example: Example, features: Values): Material => ({
    design,
    skeletons,
    sentences: example.texts.map((text) => corpus.sentenceOf(text)),
    extended: (example.extended ?? []).map((text) => corpus.sentenceOf(text)),
    ordered: (model.predictor?.design ?? design).predictor !== "classification",
    hasImage: example.path !== undefined,
    async predicted(): Promise<string[] | undefined> {
      if (predictor && example.path !== undefined && !predictions.has(example)) {
        // A full search would cost more than the step that learns from it.
        const encoding = new CompactEncoding(predictor, regionsOf(features));
        const plan = await encoding.plan(NO_CONTROLS, design.skeletonType, { beams: 1 });
        predictions.set(example, skeletonFrom(plan, NO_CONTROLS));
      }
      return predictions.get(example);
    },
  });

  const rowsFor = async ({ example, features, random }: Visit, training: boolean): Promise<Row[]> => {
    const material = materialOf(example, features);
    const regions = material.hasImage ? regionsOf(features, training ? random : undefined) : blankImage(parameters);
    if (training && material.hasImage) dropOut(regions, parameters["features.centre"].data, random);
    const rows = rowsOf(await sequencesOf(material, random), regions, script, training ? random : undefined);
    const unprompted = rows.find(({ words }) => words[0] === NOTHING);
    if (unprompted && material.hasImage && labels.size > 0) unprompted.labels = labelCounts(material, labels);
    return rows;
  };

  const run = async (
    program: Program,
    visits: readonly Visit[],
    signal?: AbortSignal,
  ): Promise<Loss & { gradients: Tensors }> => {
    const rows: Row[] = [];
    for (const visit of visits) rows.push(...(await rowsFor(visit, program === backward)));
    return sumPasses(passesOf(rows), signal, async (pass) => {
      const { likelihoods, ...results } = await program.run({ ...parameters, ...feedsOf(pass, script, labels.size) });
      const total = likelihoods.data.reduce((nats, likelihood) => nats - likelihood, 0);
      return { total, tokens: pass.reduce((count, row) => count + targetsIn(row), 0), results };
    });
  };

  return {
    features: (example: Example): Promise<Values> => images.features(example),
    loss: (visits: readonly Visit[], signal?: AbortSignal): Promise<Loss> => run(forward, visits, signal),
    gradients: (visits: readonly Visit[], signal?: AbortSignal): Promise<Loss & { gradients: Tensors }> =>
      run(backward, visits, signal),
    async likelihoods(example: Example): Promise<number[]> {
      const features = await images.features(example);
      const regions = example.path === undefined ? blankImage(parameters) : regionsOf(features);
      const rows = scoredSequences(materialOf(example, features)).flatMap((sequence) =>
        rowsOf([sequence], regions, script),
      );
      const means = new Map<Row, number>();
      for (const pass of passesOf(rows)) {
        const all = [...(await forward.run({ ...parameters, ...feedsOf(pass, script, labels.size) })).likelihoods.data];
        for (const row of pass) means.set(row, meanOf(all.splice(0, targetsIn(row))));
      }
      return rows.map((row) => means.get(row) as number);
    },
    update: (found: Tensors, moments: Moments, { rate, ...settings }: StepSettings): Promise<void> =>
      optimiser.step(parameters, found, moments, {
        ...settings,
        decay: WEIGHT_DECAY,
        rateOf: (name) => rate * rateFactor(name),
      }),
    async caption(example: Example): Promise<string> {
      const features = await images.features(example);
      const { lang, english } = corpus.sentenceOf((example.texts.at(-1) ?? example.extended?.[0]) as string);
      const skeleton = example.path === undefined && english !== undefined ? skeletons.of(english) : undefined;
      const engine = await loadCompact(
        model,
        { ...images.tower, close: async (): Promise<void> => undefined },
        options,
      );
      const author = { name: "training", alwaysPlans: design.alwaysPlans, tokenizer: engine.tokenizer };
      const encoding = await engine.encode(example.path ? regionsOf(features) : blankImage(parameters));
      return (await writeCaption(author, encoding, { ...NO_CONTROLS, lang, skeleton }).finally(engine.close)).text;
    },
    close: async (): Promise<void> =>
      void (await Promise.all([forward, backward, optimiser, predictor, images.tower].map((part) => part?.close()))),
  };
}
