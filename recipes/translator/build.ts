// Usage: build.ts WORK [THREADS]
// Trains each language into WORK, and gathers them in models/translator.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { CONFIG_FILE, readConfig, TRAINING_RECORD } from "../../src/models/folder.js";
import { readLanguage, type SavedLanguage, writeTranslator } from "../../src/models/translator/folder.js";
import { train } from "../../src/train/train.js";

const OUT = "models/translator";
/** Each language starts from an earlier one, which has already learned to read English. */
const RUNS = [
  { lang: "es", epochs: 6 },
  { lang: "fr", from: "es", epochs: 6 },
  { lang: "it", from: "fr", epochs: 6 },
  { lang: "de", from: "it", epochs: 6 },
  { lang: "hi", from: "de", epochs: 6 },
];

const [work, threads = "1"] = process.argv.slice(2);
const languages = new Map<string, SavedLanguage>();
const records: Record<string, unknown> = {};
for (const { lang, from, epochs } of RUNS) {
  const out = join(work, lang);
  if (!existsSync(join(out, CONFIG_FILE))) {
    const options = { out, from: from && join(work, from), epochs, threads: Number(threads), onStatus: console.error };
    await train(`recipes/translator/${lang}.tsv`, { ...options, family: "translator" });
  }
  languages.set(lang, await readLanguage(out, lang));
  records[lang] = (await readConfig(out, z.object({ training: TRAINING_RECORD }))).training;
}
await writeTranslator(OUT, languages, records, readFileSync(join(OUT, "README.md"), "utf8"));
