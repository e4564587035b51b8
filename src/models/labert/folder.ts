import { join } from "node:path";
import { z } from "zod";
import { writeAtomic } from "../../core/atomic.js";
import { FIRST_WORD } from "../../decode/refine-words.js";
import { labertShapes } from "../../networks/labert.js";
import type { Tensors } from "../../tensor/optimisers.js";
import { MAX_LEVEL } from "../../text/words.js";
import { COMPACT, FROZEN, frozenAt } from "../compact/folder.js";
import type { ImageSize } from "../compact/tower.js";
import {
  readConfig,
  readJsonFile,
  readParameters,
  TRAINING_RECORD,
  type TrainingRecord,
  writeParameters,
  writeSummary,
} from "../folder.js";
import { LABERT_DESIGN, type LabertDesign } from "./design.js";

export const LABERT = "labert";

const WORDS_FILE = "labert.json";
const WEIGHTS_FILE = "labert.safetensors";

export const LABERT_CONFIG = z.object({
  family: z.literal(COMPACT),
  network: z.literal(LABERT),
  frozen: FROZEN,
  design: LABERT_DESIGN,
  usualLevel: z.int().min(1).max(MAX_LEVEL),
  training: TRAINING_RECORD,
});
/** The words are the tokens from `FIRST_WORD` on. The folder's version also fixes the layout of the slots. */
const WORDS = z.object({ vocabulary: z.array(z.string().regex(/^([.!?,;] )?[\p{L}\p{N}]\S*$/u)) });

export interface SavedLabert {
  readonly imageSize: ImageSize;
  readonly design: LabertDesign;
  /** The level that it writes when no length is asked for. */
  readonly usualLevel: number;
  readonly vocabulary: readonly string[];
  readonly parameters: Tensors;
}

export async function readLabert(folder: string): Promise<SavedLabert> {
  const { frozen, design, usualLevel } = await readConfig(folder, LABERT_CONFIG);
  const { vocabulary } = await readJsonFile(join(folder, WORDS_FILE), WORDS);
  const shapes = labertShapes(design, FIRST_WORD + vocabulary.length);
  return { ...frozen, design, usualLevel, vocabulary, parameters: readParameters(join(folder, WEIGHTS_FILE), shapes) };
}

export async function writeLabert(
  folder: string,
  { imageSize, design, usualLevel, vocabulary, parameters }: SavedLabert,
  training: TrainingRecord,
  card: string,
): Promise<void> {
  await writeAtomic(join(folder, WORDS_FILE), `${JSON.stringify({ vocabulary })}\n`);
  await writeParameters(join(folder, WEIGHTS_FILE), parameters);
  const frozen = frozenAt(imageSize);
  await writeSummary(folder, { family: COMPACT, network: LABERT, frozen, design, usualLevel, training }, card);
}
