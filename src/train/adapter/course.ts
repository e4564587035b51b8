import { Random } from "../../core/random.js";
import type { TrainingRecord } from "../../models/folder.js";
import { readAdapter, writeAdapter } from "../../models/smolvlm/folder.js";
import { SMOLVLM } from "../../models/smolvlm/source.js";
import type { Tensors } from "../../tensor/adamw.js";
import { cardOf } from "../card.js";
import { captionSource, readExamples } from "../examples.js";
import type { Course, Learner } from "../learner.js";
import { refuseChange, type TrainOptions } from "../options.js";
import type { Starts } from "../starts.js";
import { sentencesOf } from "../variations.js";
import { adapterLearner, freshAdapter } from "./learner.js";

const RANK = 16;
const RATES = { fresh: 1.5e-3, tuning: 6e-4 };
/** Enough for a steady dev loss, and few enough to measure often. */
const DEV_IMAGES = 24;
/** Where this share of the images has a caption of one sentence, plain captions are learned from those alone. */
const CAPTIONED = 0.5;

export async function adapterCourse(data: string, options: TrainOptions, starts: Starts): Promise<Course> {
  const folder = starts.folderOf(options.from ?? "base");
  const saved = folder === undefined ? undefined : await readAdapter(folder);
  if (saved) refuseChange(options, "rank", saved.rank);
  const rank = saved?.rank ?? options.rank ?? RANK;
  const examples = await readExamples(data, options, captionSource(options), DEV_IMAGES);
  const withCaption = examples.train.filter(({ texts }) => texts.some((text) => sentencesOf(text).length === 1));
  const captioned = withCaption.length >= CAPTIONED * examples.train.length;
  return {
    examples,
    parameters: saved?.parameters ?? freshAdapter(rank, new Random(options.seed ?? 0)),
    defaults: { epochs: 3, batch: 3, rate: saved ? RATES.tuning : RATES.fresh },
    settings: {},
    learner: (parameters: Tensors): Promise<Learner> => adapterLearner(parameters, options, captioned),
    write: (out: string, parameters: Tensors, training: TrainingRecord): Promise<void> =>
      writeAdapter(
        out,
        { rank, echoes: true, parameters, training },
        cardOf("A control adapter for", SMOLVLM.repo, training),
      ),
  };
}
