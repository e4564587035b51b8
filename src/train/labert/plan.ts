import { isDeepStrictEqual } from "node:util";
import { CutlineError } from "../../core/errors.js";
import { FIRST_WORD } from "../../decode/refine-words.js";
import { LABERT_SIZES, type LabertDesign } from "../../models/labert/design.js";
import { isLabert, LABERT, readLabert, type SavedLabert } from "../../models/labert/folder.js";
import { type CompactOptions, refuseChange, type TrainOptions } from "../options.js";
import type { Starts } from "../starts.js";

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
export interface Plan {
  readonly design: LabertDesign;
  readonly mostTokens: number;
  /** The model to go on from. */
  readonly start?: SavedLabert;
}

function refusal(message: string): CutlineError {
  return new CutlineError("invalid_argument", message);
}

async function tuning(folder: string, options: TrainOptions): Promise<Plan> {
  if (!(await isLabert(folder))) throw refusal(`Expected a LaBERT for from, but received ${options.from}`);
  const start = await readLabert(folder);
  const { design } = start;
  refuseChange(options, "network", LABERT);
  refuseChange(options, "size", Object.entries(LABERT_SIZES).find(([, each]) => isDeepStrictEqual(each, design))?.[0]);
  const known = FIRST_WORD + start.vocabulary.length;
  const { vocabulary = known + VOCABULARY.addedInTuning } = options;
  if (vocabulary < known) {
    throw refusal(`Expected at least ${known} for vocabulary, as the starting model has, but received ${vocabulary}`);
  }
  return { design, mostTokens: vocabulary, start };
}

export async function planOf(options: TrainOptions, starts: Starts): Promise<Plan> {
  const misfit = ENCODER_DECODER_ONLY.find((name) => options[name] !== undefined);
  if (misfit) throw refusal(`${misfit} needs the network "encoder-decoder", but it is "${LABERT}"`);
  const folder = starts.folderOf(options.from ?? "base");
  if (folder) return tuning(folder, options);
  const { size = "small", vocabulary = size === "paper" ? VOCABULARY.paper : VOCABULARY.usual } = options;
  if (!LABERT_SIZES[size]) {
    throw refusal(`Expected one of ${Object.keys(LABERT_SIZES).join(", ")} for a LaBERT's size, but received ${size}`);
  }
  return { design: LABERT_SIZES[size], mostTokens: vocabulary };
}
