import { join } from "node:path";
import { z } from "zod";
import { adapterShapes } from "../../networks/adapter.js";
import type { Tensors } from "../../tensor/adamw.js";
import {
  exactly,
  frozenOf,
  readConfig,
  readParameters,
  TRAINING_RECORD,
  type TrainingRecord,
  writeParameters,
  writeSummary,
} from "../folder.js";
import { SIGNALS } from "../signals.js";
import { SMOLVLM } from "./source.js";
import { TOWER_VARIANT } from "./tower.js";

export const MAX_RANK = 128;

const FAMILY = "smolvlm-adapter";
const WEIGHTS_FILE = "adapter.safetensors";

const FROZEN = frozenOf(SMOLVLM, TOWER_VARIANT);

const CONFIG = z.object({
  family: z.literal(FAMILY),
  frozen: exactly(FROZEN),
  rank: z.int().min(1).max(MAX_RANK),
  echoes: z.boolean().default(false),
  training: TRAINING_RECORD,
});

export interface SavedAdapter {
  readonly rank: number;
  readonly echoes: boolean;
  /** Whether a second adapter writes its short captions. Training leaves that one behind. */
  readonly short?: boolean;
  readonly parameters: Tensors;
  readonly training: TrainingRecord;
}

export async function readAdapter(folder: string): Promise<SavedAdapter> {
  const { rank, echoes, training } = await readConfig(folder, CONFIG);
  return {
    rank,
    echoes,
    parameters: readParameters(join(folder, WEIGHTS_FILE), adapterShapes(rank, SIGNALS)),
    training,
  };
}

export async function writeAdapter(folder: string, saved: SavedAdapter, card: string): Promise<void> {
  const { rank, echoes, short, parameters, training } = saved;
  await writeParameters(join(folder, WEIGHTS_FILE), parameters);
  await writeSummary(folder, { family: FAMILY, frozen: FROZEN, rank, echoes, short, training }, card);
}
