import { join } from "node:path";
import { z } from "zod";
import { writeAtomic } from "../../core/atomic.js";
import { encoderDecoderShapes } from "../../networks/encoder-decoder.js";
import type { Tensors } from "../../tensor/optimisers.js";
import { FIXED_TOKENS } from "../../text/vocabulary.js";
import {
  exactly,
  frozenOf,
  readConfig,
  readJsonFile,
  readParameters,
  TRAINING_RECORD,
  type TrainingRecord,
  writeParameters,
  writeSummary,
} from "../folder.js";
import { DESIGN, type Design, signalCount } from "./design.js";
import { IMAGE_SIZES, type ImageSize, SIGLIP, towerVariant } from "./tower.js";

export const COMPACT = "compact";

export function frozenAt(imageSize?: ImageSize): Record<string, string> {
  return frozenOf(SIGLIP, towerVariant(imageSize));
}

const { tower: _tower, ...WEIGHTS } = frozenAt();
const VARIANTS = IMAGE_SIZES.map((imageSize) => towerVariant(imageSize));

/** Reads what `frozenAt` wrote. */
export const FROZEN = exactly(WEIGHTS)
  .and(z.object({ tower: z.enum(VARIANTS) }))
  .transform(({ tower }) => ({ imageSize: IMAGE_SIZES[VARIANTS.indexOf(tower)] }));

export const COMPACT_CONFIG = z.object({
  family: z.literal(COMPACT),
  network: z.literal("encoder-decoder").optional(),
  frozen: FROZEN,
  writer: DESIGN,
  predictor: DESIGN.optional(),
  training: TRAINING_RECORD,
});
const WORDS = z.object({ vocabulary: z.array(z.string().min(1)), labels: z.array(z.string()) });

/** A network without its weights. `labels` are the lemmas that it classifies. */
export interface Blueprint extends z.infer<typeof WORDS> {
  readonly design: Design;
}

export interface SavedNetwork extends Blueprint {
  readonly parameters: Tensors;
}

export interface SavedCompact {
  /** Both stages see the same features. */
  readonly imageSize: ImageSize;
  /** The second stage, which writes captions. */
  readonly writer: SavedNetwork;
  /** The first stage, where the writer does not predict its own skeletons. */
  readonly predictor?: SavedNetwork;
}

export function shapesOf({ design, vocabulary, labels }: Blueprint): Record<string, number[]> {
  const counts = { tokens: FIXED_TOKENS + vocabulary.length, signals: signalCount(design), labels: labels.length };
  return encoderDecoderShapes(design.size, counts);
}

export async function readCompact(folder: string): Promise<SavedCompact> {
  const read = async (name: string, design: Design): Promise<SavedNetwork> => {
    const blueprint = { design, ...(await readJsonFile(join(folder, `${name}.json`), WORDS)) };
    return { ...blueprint, parameters: readParameters(join(folder, `${name}.safetensors`), shapesOf(blueprint)) };
  };
  const { frozen, writer, predictor } = await readConfig(folder, COMPACT_CONFIG);
  return {
    ...frozen,
    writer: await read("writer", writer),
    predictor: predictor && (await read("predictor", predictor)),
  };
}

export async function writeCompact(
  folder: string,
  { imageSize, writer, predictor }: SavedCompact,
  training: TrainingRecord,
  card: string,
): Promise<void> {
  for (const [name, { vocabulary, labels, parameters }] of Object.entries({
    writer,
    ...(predictor && { predictor }),
  })) {
    await writeAtomic(join(folder, `${name}.json`), `${JSON.stringify({ vocabulary, labels })}\n`);
    await writeParameters(join(folder, `${name}.safetensors`), parameters);
  }
  const frozen = frozenAt(imageSize);
  const config = { family: COMPACT, frozen, writer: writer.design, predictor: predictor?.design, training };
  await writeSummary(folder, config, card);
}
