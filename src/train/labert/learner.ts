import { NO_CONTROLS } from "../../controls/request.js";
import { meanOf } from "../../core/mean.js";
import type { Random } from "../../core/random.js";
import type { Question } from "../../decode/refine.js";
import { END, type Layout, MASK } from "../../decode/refine-words.js";
import { refined } from "../../decode/refiner.js";
import { indices } from "../../models/compact/feeds.js";
import { imageFeeds, passesByLevel, REGIONS, slotFeeds, slotInputs, WHOLE } from "../../models/labert/feeds.js";
import type { SavedLabert } from "../../models/labert/folder.js";
import { compileLabert } from "../../models/labert/model.js";
import { Labert } from "../../networks/labert.js";
import { add, mul, sum } from "../../tensor/arithmetic.js";
import { hardwareOf } from "../../tensor/device.js";
import { pick } from "../../tensor/layers.js";
import { type Moments, muon, type Tensors } from "../../tensor/optimisers.js";
import { compile, type Feeds, type Program } from "../../tensor/runtime.js";
import { input, sizeOf, type Tensor, type Values } from "../../tensor/tensor.js";
import { dropOut, type Images } from "../compact/images.js";
import { gradientOutputs, sumPasses } from "../compact/objective.js";
import { isFixed } from "../compact/weights.js";
import { allTexts, type Example } from "../examples.js";
import type { Learner, Loss, StepSettings, Visit } from "../learner.js";
import type { TrainOptions } from "../options.js";

const END_WEIGHT = 0.5;
const SMOOTHING = 0.1;
/** A text is read from left to right in this many steps. */
const STRETCHES = 4;
/** The share of visits that teach reading from left to right, where the network learns it. */
const READING = 0.6;

/** A question about a text, and its answer for each asked slot. */
export interface MaskedText extends Question {
  readonly level: number;
  readonly targets: readonly number[];
}

/** Ends pad every caption, so each counts for less than a word. */
export function weightOf(target: number): number {
  return target === END ? END_WEIGHT : 1;
}

/** From a tenth of the slots to all of them, each count as likely as another. */
export function masked({ level, tokens }: Layout, random: Random): MaskedText {
  const count = random.integer(Math.max(1, Math.floor(tokens.length / 10)), tokens.length);
  const asked = random.shuffled([...tokens.keys()]).slice(0, count);
  const shown = [...tokens];
  for (const slot of asked) shown[slot] = MASK;
  return { level, tokens: shown, asked, targets: asked.map((slot) => tokens[slot]) };
}

/** The text and its first end in one pass, for a network that reads from left to right. */
function reading({ level, tokens }: Layout): MaskedText {
  const targets = tokens.slice(0, tokens.indexOf(END) + 1);
  return { level, tokens, asked: [...targets.keys()], targets, leftToRight: true };
}

/** The text and its first end, a stretch at a time, each with only the earlier ones in sight. */
export function stretches({ level, tokens }: Layout): MaskedText[] {
  const length = tokens.indexOf(END) + 1;
  const count = Math.min(STRETCHES, length);
  return Array.from({ length: count }, (_, stretch) => {
    const [from, to] = [stretch, stretch + 1].map((at) => Math.floor((at * length) / count));
    const asked = [...tokens.keys()].slice(from, to);
    return { level, tokens: [...tokens].fill(MASK, from), asked, targets: tokens.slice(from, to) };
  });
}

function targetFeeds(targets: readonly number[]): Feeds {
  return {
    targets: indices(targets),
    weights: { data: Float32Array.from(targets, weightOf), shape: [targets.length, 1] },
  };
}

/**
 * From a pass's feeds and the parameters to `loss`, the weighted cross-entropy of its masked slots, and to the gradient
 * of that with its labels smoothed, as `NAME.gradient` for each parameter.
 */
function traceObjective({ design, parameters }: SavedLabert): {
  loss: Tensor;
  gradients: Record<string, Tensor>;
} {
  const inputs = Object.fromEntries(Object.entries(parameters).map(([name, { shape }]) => [name, input(name, shape)]));
  const network = new Labert(design, inputs);
  const logProbabilities = network.fill(
    slotInputs(parameters["head.bias"].shape[0]),
    network.embedImage(REGIONS, WHOLE),
  );
  const weights = input("weights", ["rows", 1]);
  const weighted = (rows: Tensor): Tensor => mul(sum(mul(rows, weights)), -1);

  const right = pick(logProbabilities, input("targets", ["rows"], "int32"));
  const spread = mul(sum(logProbabilities, [1]), SMOOTHING / sizeOf(logProbabilities, 1));
  return {
    loss: weighted(right),
    gradients: gradientOutputs(weighted(add(mul(right, 1 - SMOOTHING), spread)), inputs),
  };
}

/** Decay wears away what BERT knew, and the levels that the present data lacks, so BERT gets the lower one of Deng et al. */
const WEIGHT_DECAY = { fresh: 0.1, bert: 0.01 };

/** The matrices that Muon trains. AdamW has the rest: vectors, and tables with a row for each token or level. */
const HIDDEN_MATRIX = /(?<!tokens|positions|levels|head|geometry)\.weight$/;

function rateFactor(name: string, { endLogit = true }: TrainOptions): number {
  if (isFixed(name) || (name === "ends.bias" && !endLogit)) return 0;
  return HIDDEN_MATRIX.test(name) || name.endsWith(".gain") ? 1 : 3;
}

/** Teaches `model`, whose parameters it changes in place. A visit teaches one caption. */
export async function labertLearner(model: SavedLabert, images: Images, options: TrainOptions): Promise<Learner> {
  const hardware = hardwareOf(options);
  const { design, parameters } = model;
  const { loss, gradients } = traceObjective(model);
  const forward = await compile({ loss }, hardware);
  const backward = await compile({ loss, ...gradients }, hardware);
  const network = await compileLabert(model, { ...hardware, learning: true });
  const hidden = Object.entries(parameters).filter(([name]) => HIDDEN_MATRIX.test(name));
  const optimiser = await muon(Object.fromEntries(hidden), hardware);

  const run = async (
    program: Program,
    visits: readonly Visit[],
    signal?: AbortSignal,
  ): Promise<Loss & { gradients: Tensors }> => {
    const maskedTexts = visits.map(({ example, features, random }) => {
      const layout = network.words.layOut(random.pick(allTexts(example)));
      return { ...(design.leftToRight && random.chance(READING) ? reading(layout) : masked(layout, random)), features };
    });
    if (program === backward && design.bert) {
      for (const { features, random } of visits) dropOut(features, parameters["features.centre"].data, random);
    }
    return sumPasses(passesByLevel(maskedTexts, design), signal, async (pass) => {
      const [seen, targets] = [pass.map(({ features }) => features), pass.flatMap((each) => each.targets)];
      const feeds = { ...imageFeeds(seen, design), ...slotFeeds(pass[0].level, pass, model), ...targetFeeds(targets) };
      const { loss, ...results } = await program.run({ ...parameters, ...feeds });
      return { total: loss.data[0], tokens: targets.reduce((count, target) => count + weightOf(target), 0), results };
    });
  };

  return {
    features: (example: Example): Promise<Values> => images.features(example),
    loss: (visits: readonly Visit[], signal?: AbortSignal): Promise<Loss> => run(forward, visits, signal),
    gradients: (visits: readonly Visit[], signal?: AbortSignal): Promise<Loss & { gradients: Tensors }> =>
      run(backward, visits, signal),
    async likelihoods(example: Example): Promise<number[]> {
      const { extended = [] } = example;
      if (extended.length === 0) return [];
      const { fill, words } = await network.embedImage(await images.features(example));
      const maskedTexts = extended
        .map((text) => words.layOut(text))
        .flatMap((layout, of) =>
          (design.leftToRight ? [reading(layout)] : stretches(layout)).map((it) => ({ ...it, of })),
        );
      const found = extended.map((): number[] => []);
      for (const pass of passesByLevel(maskedTexts, design)) {
        const rows = await fill(pass[0].level, pass);
        const answers = pass.flatMap(({ targets, of }) => targets.map((target) => ({ target, of })));
        for (const [row, { target, of }] of answers.entries()) found[of].push(rows[row][target]);
      }
      return found.map(meanOf);
    },
    update: (found: Tensors, moments: Moments, { rate, ...settings }: StepSettings): Promise<void> =>
      optimiser.step(parameters, found, moments, {
        ...settings,
        decay: design.bert ? WEIGHT_DECAY.bert : WEIGHT_DECAY.fresh,
        rateOf: (name) => rate * rateFactor(name, options),
      }),
    caption: async (example: Example): Promise<string> =>
      (await refined(await network.embedImage(await images.features(example)), { ...NO_CONTROLS, enforce: false }))
        .text,
    close: async (): Promise<void> =>
      void (await Promise.all([forward, backward, network, optimiser, images.tower].map((part) => part.close()))),
  };
}
