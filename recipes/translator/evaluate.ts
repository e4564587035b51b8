// Usage: evaluate.ts MODEL LANG [CAPTIONS.jsonl]
// Prints chrF on the language's dev captions or, given English captions, each one with its translation.
import { readFileSync } from "node:fs";
import { parseControls } from "../../src/controls/controls.js";
import { loadReader, NAME } from "../../src/models/translator/english.js";
import { loadWriter } from "../../src/models/translator/model.js";
import { translationOf } from "../../src/models/translator/writer.js";
import { tally } from "../../src/text/vocabulary.js";
import { readPairs } from "../../src/train/translator/pairs.js";

const [ORDERS, BETA] = [6, 2];

/** chrF (Popović, 2015) over a corpus, with sacreBLEU's defaults. */
function chrF(texts: readonly string[], references: readonly string[]): number {
  let [precision, recall] = [0, 0];
  for (let order = 1; order <= ORDERS; order++) {
    const gramsOf = (text: string): string[] => {
      const chars = [...text.replace(/\s/g, "")];
      return chars.slice(order - 1).map((_, at) => chars.slice(at, at + order).join(""));
    };
    const [written, wanted] = [texts.map(gramsOf), references.map(gramsOf)];
    let shared = 0;
    for (const [at, grams] of written.entries()) {
      const counts = tally(wanted[at]);
      for (const [gram, count] of tally(grams)) shared += Math.min(count, counts.get(gram) ?? 0);
    }
    precision += shared / written.flat().length / ORDERS;
    recall += shared / wanted.flat().length / ORDERS;
  }
  return (100 * (1 + BETA ** 2) * precision * recall) / (BETA ** 2 * precision + recall);
}

const [folder, lang, captions] = process.argv.slice(2);
const [reader, writer] = await Promise.all([loadReader({ threads: 1 }), loadWriter(folder, lang, { threads: 1 })]);
const request = parseControls({ lang, style: "descriptive", words: "1-200" });

async function translate(english: string): Promise<string> {
  return (await (await translationOf(writer, reader, english, [NAME]))(request)).text;
}

if (captions) {
  for (const line of readFileSync(captions, "utf8").trim().split("\n")) {
    const { file, text: english } = JSON.parse(line);
    console.log(JSON.stringify({ file, english, text: await translate(english) }));
  }
} else {
  const dev = (await readPairs(`recipes/translator/${lang}.tsv`)).captions.filter(({ split }) => split === "val");
  const texts: string[] = [];
  for (const { english } of dev) texts.push(await translate(english));
  const references = dev.map(({ text }) => text);
  console.log(`${texts.join("\n")}\nchrF ${chrF(texts, references).toFixed(1)} on ${dev.length} captions`);
}
