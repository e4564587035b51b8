import { createHash } from "node:crypto";
import { join } from "node:path";
import { z } from "zod";
import { writeAtomic } from "../../core/atomic.js";
import { languageName } from "../../languages/tags.js";
import { pointerShapes } from "../../networks/pointer.js";
import type { Tensors } from "../../tensor/optimisers.js";
import {
  exactly,
  fileDigest,
  frozenOf,
  readConfig,
  readJsonFile,
  readParameters,
  type TrainingRecord,
  writeParameters,
  writeSummary,
} from "../folder.js";
import { READER_VARIANT, T5 } from "./english.js";
import { TABLES, type Tables } from "./lexicon.js";

const FROZEN = frozenOf(T5, READER_VARIANT);

const CONFIG = z.object({
  family: z.literal("translator"),
  frozen: exactly(FROZEN),
  /** Each has the files TAG.json and TAG.safetensors. */
  languages: z.array(z.string().refine(languageName, "Expected a language tag")).min(1),
});

const WORDS = TABLES.extend({ features: z.array(z.string()) });

export interface SavedLanguage {
  readonly tables: Tables;
  /** The name of each row of the parameter "features". */
  readonly features: readonly string[];
  readonly parameters: Tensors;
}

export async function languagesIn(folder: string): Promise<string[]> {
  return (await readConfig(folder, CONFIG)).languages;
}

export async function readLanguage(folder: string, tag: string): Promise<SavedLanguage> {
  const { features, ...tables } = await readJsonFile(join(folder, `${tag}.json`), WORDS);
  const parameters = readParameters(join(folder, `${tag}.safetensors`), pointerShapes(features.length));
  return { tables, features, parameters };
}

export async function writeTranslator(
  folder: string,
  languages: ReadonlyMap<string, SavedLanguage>,
  training: TrainingRecord,
  card: string,
): Promise<void> {
  for (const [tag, { tables, features, parameters }] of languages) {
    await writeAtomic(join(folder, `${tag}.json`), JSON.stringify({ ...tables, features }));
    await writeParameters(join(folder, `${tag}.safetensors`), parameters);
  }
  await writeSummary(
    folder,
    { family: "translator", frozen: FROZEN, languages: [...languages.keys()], training },
    card,
  );
}

/** `english` is the digest of the model whose captions it translates. */
export async function translatorDigest(folder: string, english: string): Promise<string> {
  const hash = createHash("sha256").update(english);
  for (const name of (await languagesIn(folder)).flatMap((tag) => [`${tag}.json`, `${tag}.safetensors`]))
    hash.update(`${name} ${await fileDigest(join(folder, name))}\n`);
  return hash.digest("hex");
}
