import { isDeepStrictEqual } from "node:util";
import { CutlineError } from "../../core/errors.js";
import { Random } from "../../core/random.js";
import { FIRST_WORD, learnWords, UNKNOWN, Words } from "../../decode/refine-words.js";
import { type ImageSize, SIGLIP, TOWER_SIZE, towerId } from "../../models/compact/tower.js";
import type { TrainingRecord } from "../../models/folder.js";
import { boxesOf, LABERT_SIZES, type LabertDesign } from "../../models/labert/design.js";
import { LABERT, readLabert, type SavedLabert, writeLabert } from "../../models/labert/folder.js";
import { familyOf } from "../../models/registry.js";
import { hasFeatures } from "../../models/tower.js";
import { labertShapes } from "../../networks/labert.js";
import type { Tensors } from "../../tensor/optimisers.js";
import { tally } from "../../text/vocabulary.js";
import { countWords, levelOf } from "../../text/words.js";
import { cardOf } from "../card.js";
import type { Starts } from "../checkpoint.js";
import { Images, sizeSetting } from "../compact/images.js";
import { firstWeights, grownTables } from "../compact/weights.js";
import { allTexts, captionSource, type Example, readExamples } from "../examples.js";
import type { Curriculum, Learner } from "../learner.js";
import { type CompactOptions, refuseChange, type TrainOptions } from "../options.js";
import { type Bert, bertNamed, bertRate, bertWeights } from "./bert.js";
import { labertLearner, weightOf } from "./learner.js";

const VOCABULARY = { usual: 2000, paper: 10_000, addedInTuning: 500 };

const ENCODER_DECODER_ONLY: readonly (keyof CompactOptions)[] = [
  "conditioning",
  "attention",
  "skeletonType",
  "minFrequency",
  "predictor",
  "skeletonsFrom",
  "unpaired",
  "languages",
  "boxes",
  "controls",
];

/** What the options say about the LaBERT to make, before any data is read. */
interface Plan {
  readonly design: LabertDesign;
  readonly imageSize: ImageSize;
  readonly mostTokens: number;
  /** The model to go on from. */
  readonly start?: SavedLabert;
  /** The pretrained BERT to start from. */
  readonly bert?: Bert;
}

function refusal(message: string): CutlineError {
  return new CutlineError("invalid_argument", message);
}

async function tuning(folder: string, options: TrainOptions): Promise<Plan> {
  if ((await familyOf(folder)) !== LABERT) throw refusal(`Expected a LaBERT for from, but received ${options.from}`);
  const start = await readLabert(folder);
  const { design, imageSize } = start;
  refuseChange(options, "imageSize", imageSize);
  refuseChange(options, "network", LABERT);
  if (start.parameters["ends.bias"].data.some(Boolean)) refuseChange(options, "endLogit", true);
  const { leftToRight: _, ...shape } = design;
  refuseChange(options, "size", Object.entries(LABERT_SIZES).find(([, each]) => isDeepStrictEqual(each, shape))?.[0]);
  const known = FIRST_WORD + start.vocabulary.length;
  const { vocabulary = known + VOCABULARY.addedInTuning } = options;
  if (vocabulary < known) {
    throw refusal(`Expected at least ${known} for vocabulary, as the starting model has, but received ${vocabulary}`);
  }
  return { design, imageSize, mostTokens: vocabulary, start };
}

async function planOf(options: TrainOptions, starts: Starts): Promise<Plan> {
  const misfit = ENCODER_DECODER_ONLY.find((name) => options[name] !== undefined);
  if (misfit) throw refusal(`${misfit} needs the network "encoder-decoder", but it is "${LABERT}"`);
  const { size = "small", imageSize = TOWER_SIZE } = options;
  const { vocabulary = size === "paper" ? VOCABULARY.paper : VOCABULARY.usual } = options;
  const bert = bertNamed(options.from);
  if (bert) {
    refuseChange(options, "network", LABERT);
    refuseChange(options, "size", undefined);
    return { design: bert.design, imageSize, mostTokens: vocabulary, bert };
  }
  const folder = starts.folderOf(options.from ?? "base");
  if (folder) return tuning(folder, options);
  if (!LABERT_SIZES[size]) {
    throw refusal(`Expected one of ${Object.keys(LABERT_SIZES).join(", ")} for a LaBERT's size, but received ${size}`);
  }
  return { design: LABERT_SIZES[size], imageSize, mostTokens: vocabulary };
}

/** A visit is one caption, partly masked, so the dev loss needs more images than the encoder-decoder's. */
const DEV_EXAMPLES = 200;
/** From random weights, the peak learning rate is this over the width. Any rate is a third as high when tuning. */
const RATE_TIMES_WIDTH = 0.4;

/** Training ends on the trusted texts, so they decide where there are any. */
function commonestLevel(examples: readonly Example[]): number {
  const trusted = examples.flatMap(({ texts }) => texts);
  const levels = (trusted.length > 0 ? trusted : examples.flatMap(allTexts)).map((text) => levelOf(countWords(text)));
  return [...tally(levels)].sort((a, b) => b[1] - a[1] || a[0] - b[0])[0][0];
}

async function startingWeights(
  { design, start, bert }: Plan,
  vocabulary: readonly string[],
  examples: readonly Example[],
  images: Images,
  options: TrainOptions,
): Promise<Tensors> {
  const { seed = 0, signal } = options;
  const random = new Random(seed);
  const words = new Words(vocabulary);
  const shapes = labertShapes(design, words.size);
  if (start) {
    // A new word starts as what it was read as until now.
    const spellings = vocabulary.slice(start.vocabulary.length).map(() => [UNKNOWN]);
    const all = { ...start.parameters, ...grownTables(start.parameters, spellings, random) };
    return Object.fromEntries(Object.keys(shapes).map((name) => [name, all[name]]));
  }
  const samples = await images.sample(examples, signal);
  const counts = new Float32Array(words.size);
  for (const text of examples.flatMap(allTexts)) {
    for (const token of words.layOut(text).tokens) counts[token] += weightOf(token);
  }
  return {
    ...firstWeights(shapes, samples, counts, random),
    ...(bert && (await bertWeights(bert, vocabulary, options))),
  };
}

export async function labertCurriculum(data: string, options: TrainOptions, starts: Starts): Promise<Curriculum> {
  const plan = await planOf(options, starts);
  const { imageSize, mostTokens, start } = plan;
  const design = { ...plan.design, leftToRight: options.leftToRight ?? plan.design.leftToRight };
  const seeing = { ...options, imageSize };
  const vouchesFor = (hash: string): boolean => hasFeatures(towerId(seeing), hash, options.cacheDir);
  const examples = await readExamples(data, options, { ...captionSource(options), vouchesFor }, DEV_EXAMPLES);
  const vocabulary = learnWords(examples.train.flatMap(allTexts), mostTokens, start?.vocabulary);
  const blueprint = { design, imageSize, vocabulary, usualLevel: commonestLevel(examples.train) };
  const rate = design.bert ? bertRate(design) : RATE_TIMES_WIDTH / design.width;
  const boxes = boxesOf(design);
  const images = new Images(seeing, () => boxes);
  const parameters = await startingWeights(plan, vocabulary, examples.train, images, options).finally(
    images.tower.close,
  );

  return {
    examples,
    parameters,
    defaults: {
      epochs: 30,
      batch: 64,
      rate: Number((rate / (start ? 3 : 1)).toPrecision(2)),
    },
    settings: {
      network: LABERT,
      size: `${design.layers} layers of ${design.width}`,
      regions: design.regions,
      ...sizeSetting(imageSize),
      ...(design.leftToRight && { leftToRight: "true" }),
      ...(options.endLogit === false && { endLogit: "false" }),
      vocabulary: parameters["head.bias"].shape[0],
    },
    learner: (current: Tensors): Promise<Learner> =>
      labertLearner({ ...blueprint, parameters: current }, images, options),
    write: (out: string, trained: Tensors, training: TrainingRecord): Promise<void> => {
      const card = cardOf("A LaBERT on the vision tower of", SIGLIP.repo, training);
      return writeLabert(out, { ...blueprint, parameters: trained }, training, card);
    },
  };
}
