import { createHash } from "node:crypto";
import { join } from "node:path";
import { z } from "zod";
import { writeAtomic } from "../../core/atomic.js";
import { languageName } from "../../languages/tags.js";
import { pointerShapes } from "../../networks/pointer.js";
import type { Tensors } from "../../tensor/optimisers.js";
import { type Pending, serialise } from "../../tensor/safetensors.js";
import {
  exactly,
  fileDigest,
  frozenOf,
  readConfig,
  readJsonFile,
  readParameters,
  type TrainingRecord,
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
  const shapes = Object.entries(pointerShapes(features.length));
  const stored = readParameters(
    join(folder, `${tag}.safetensors`),
    Object.fromEntries([...shapes, ...shapes.map(([name]) => [`${name}.step`, [1]])]),
  );
  const parameters = shapes.map(([name, shape]) => {
    const [step] = stored[`${name}.step`].data;
    return [name, { shape, data: stored[name].data.map((code) => code * step) }];
  });
  return { tables, features, parameters: Object.fromEntries(parameters) };
}

/** Each parameter as eight-bit codes, and the step between two of them. */
function quantised(parameters: Tensors): Pending[] {
  return Object.entries(parameters).flatMap(([name, { data, shape }]): Pending[] => {
    const step = data.reduce((most, value) => Math.max(most, Math.abs(value)), 0) / 127 || 1;
    return [
      { name, dtype: "I8", shape, make: () => Int8Array.from(data, (value) => Math.round(value / step)) },
      { name: `${name}.step`, dtype: "F32", shape: [1], make: () => Float32Array.of(step) },
    ];
  });
}

export async function writeTranslator(
  folder: string,
  languages: ReadonlyMap<string, SavedLanguage>,
  training: TrainingRecord,
  card: string,
): Promise<void> {
  for (const [tag, { tables, features, parameters }] of languages) {
    await writeAtomic(join(folder, `${tag}.json`), JSON.stringify({ ...tables, features }));
    await writeAtomic(join(folder, `${tag}.safetensors`), serialise(quantised(parameters)));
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
