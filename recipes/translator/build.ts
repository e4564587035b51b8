// Usage: build.ts WORK [THREADS]
// Trains each language into WORK, and gathers them in models/translator.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { CONFIG_FILE, readConfig, TRAINING_RECORD } from "../../src/models/folder.js";
import { readLanguage, type SavedLanguage, writeTranslator } from "../../src/models/translator/folder.js";
import { train } from "../../src/train/train.js";
import { readPairs } from "../../src/train/translator/pairs.js";

const OUT = "models/translator";
/** Each language starts from an earlier one, which has already learned to read English. */
const RUNS = [
  { lang: "es", epochs: 4 },
  { lang: "fr", from: "es", epochs: 4 },
  { lang: "it", from: "fr", epochs: 4 },
  { lang: "de", from: "it", epochs: 5 },
  { lang: "hi", from: "de", epochs: 4 },
];

const [work, threads = "1"] = process.argv.slice(2);
const languages = new Map<string, SavedLanguage>();
const records: Record<string, unknown> = {};
for (const { lang, from, epochs } of RUNS) {
  const [data, out] = [`recipes/translator/${lang}.tsv`, join(work, lang)];
  if (!existsSync(join(out, CONFIG_FILE))) {
    const options = { out, from: from && join(work, from), epochs, threads: Number(threads), onStatus: console.error };
    await train(data, { ...options, family: "translator" });
  }
  // A word that was added to a glossary since needs no training.
  const [saved, { glossary }] = [await readLanguage(out, lang), await readPairs(data)];
  languages.set(lang, { ...saved, tables: { ...saved.tables, glossary: [...glossary] } });
  records[lang] = (await readConfig(out, z.object({ training: TRAINING_RECORD }))).training;
}
await writeTranslator(OUT, languages, records, readFileSync(join(OUT, "README.md"), "utf8"));
