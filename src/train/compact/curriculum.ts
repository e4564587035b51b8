import { CutlineError } from "../../core/errors.js";
import { Random } from "../../core/random.js";
import type { Design } from "../../models/compact/design.js";
import { type Blueprint, writeCompact } from "../../models/compact/folder.js";
import { SIGLIP } from "../../models/compact/tower.js";
import type { TrainingRecord } from "../../models/folder.js";
import type { Tensors } from "../../tensor/optimisers.js";
import { FIXED_TOKENS, learnVocabulary } from "../../text/vocabulary.js";
import { cardOf } from "../card.js";
import type { Starts } from "../checkpoint.js";
import { digest } from "../checkpoint.js";
import { allTexts, type Example, readExamples } from "../examples.js";
import type { Curriculum, Learner } from "../learner.js";
import type { TrainOptions } from "../options.js";
import { Corpus, type Sentence } from "./corpus.js";
import { Images, readBoxes, regionsOf, sizeSetting } from "./images.js";
import { compactLearner } from "./learner.js";
import { type Plan, planOf } from "./plan.js";
import { Skeletons, tagAll } from "./skeletons.js";
import { freshWeights, grownWeights } from "./weights.js";

const DEV_EXAMPLES = 100;
const MIN_FREQUENCY = 2;
const VOCABULARY = { first: 3000, eachFurtherLanguage: 800 };
/** The peak learning rate is this over the width, and a third of that when tuning. */
const RATE_TIMES_WIDTH = 0.4;

function refuseGaps(data: string, sentences: readonly Sentence[], design: Design): void {
  const absent = design.languages.find((lang) => !sentences.some((sentence) => sentence.lang === lang));
  if (absent) throw new CutlineError("invalid_data", `${data} has no sentence in the language ${absent}`);
  if (design.unpaired && sentences.every(({ english }) => english === undefined)) {
    const advice = 'Use a table with an "en" column beside the translations';
    throw new CutlineError("invalid_data", `${data} has no English, which skeletons are made from. ${advice}`);
  }
}

function vocabularySize({ vocabulary }: TrainOptions, { design: { languages }, start }: Plan): number {
  const known = start ? FIXED_TOKENS + start.vocabulary.length : VOCABULARY.first;
  const further = languages.filter((lang) => !(start?.design.languages ?? languages.slice(0, 1)).includes(lang));
  if (start && vocabulary !== undefined && vocabulary < known) {
    const message = `Expected at least ${known} for vocabulary, as the starting model has, but received ${vocabulary}`;
    throw new CutlineError("invalid_argument", message);
  }
  return vocabulary ?? known + further.length * VOCABULARY.eachFurtherLanguage;
}

function labelsOf(data: string, skeletons: Skeletons, { design, start }: Plan): string[] {
  if (design.predictor !== "classification") return [];
  const labels = start?.labels ?? skeletons.labels();
  if (labels.length > 0) return labels;
  throw new CutlineError("invalid_data", `${data} has no noun or verb that is common enough. Lower --min-frequency`);
}

/** `echoes` follows from `controls`, and a run that began without them may go on with them. */
function describe(design: Design): Record<string, string> {
  const { size, languages, echoes: _echoes, signals: _signals, languageTags: _tags, ...rest } = design;
  const fields = { ...rest, languages, size: `${size.encoderLayers}+${size.decoderLayers} layers of ${size.width}` };
  return Object.fromEntries(Object.entries(fields).map(([name, value]) => [name, String(value ?? "none")]));
}

export async function compactCurriculum(data: string, options: TrainOptions, starts: Starts): Promise<Curriculum> {
  const plan = await planOf(options, starts);
  const { design, imageSize, start, predictor } = plan;
  const { minFrequency = MIN_FREQUENCY, seed = 0 } = options;
  const size = vocabularySize(options, plan);

  const corpus = new Corpus({ ...options, imageSize }, design.languages, design.unpaired);
  const examples = await readExamples(data, options, corpus, DEV_EXAMPLES);
  const sentencesOf = (some: readonly Example[]): Sentence[] =>
    some.flatMap(allTexts).map((text) => corpus.sentenceOf(text));
  const sentences = sentencesOf(examples.train);
  refuseGaps(data, sentences, design);
  if (!design.unpaired && examples.train.every(({ path }) => !path)) {
    throw new CutlineError("invalid_data", `${data} names no image. Add --unpaired to learn from text alone`);
  }
  const boxesOf = options.boxes ? await readBoxes(options.boxes, examples.train, options.onStatus) : (): [] => [];
  const images = new Images({ ...options, imageSize }, boxesOf);

  const tags = (some: readonly Sentence[]): ReturnType<typeof tagAll> => {
    const needed = design.conditioning !== "none" && design.skeletonType !== "caption";
    return tagAll(needed ? some.flatMap(({ english }) => english ?? []) : [], options);
  };
  const devTags = await tags(sentencesOf(examples.dev));
  const skeletons = new Skeletons(await tags(sentences), design.skeletonType, minFrequency, devTags);
  const texts = sentences.map(({ text }) => text);
  const vocabulary = learnVocabulary([...texts, ...skeletons.all()], size, start?.vocabulary);
  const blueprint: Blueprint = { design, vocabulary, labels: labelsOf(data, skeletons, plan) };
  const random = new Random(seed);
  const samples = await images.sample(start ? [] : examples.train, options.signal).finally(images.tower.close);
  const parameters = start
    ? grownWeights(start, blueprint, random)
    : freshWeights(
        blueprint,
        samples.map((it) => regionsOf(it)),
        texts,
        random,
      );

  return {
    examples,
    parameters,
    defaults: {
      epochs: 5,
      batch: 16,
      rate: Number((RATE_TIMES_WIDTH / design.size.width / (start ? 3 : 1)).toPrecision(2)),
    },
    settings: {
      ...describe(design),
      ...sizeSetting(imageSize),
      minFrequency,
      vocabulary: FIXED_TOKENS + vocabulary.length,
      sources: digest([
        JSON.stringify([sentences.map(({ english }) => english), examples.train.map(boxesOf)]),
        ...Object.values(predictor?.parameters ?? {}).map((values) => values.data),
      ]),
    },
    learner: (current: Tensors): Promise<Learner> =>
      compactLearner(
        { imageSize, writer: { ...blueprint, parameters: current }, predictor },
        { corpus, skeletons, images },
        options,
      ),
    write: (out: string, trained: Tensors, training: TrainingRecord): Promise<void> => {
      const card = cardOf("A compact model on the vision tower of", SIGLIP.repo, training);
      return writeCompact(out, { imageSize, writer: { ...blueprint, parameters: trained }, predictor }, training, card);
    },
  };
}
