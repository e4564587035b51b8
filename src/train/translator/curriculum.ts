import { CutlineError } from "../../core/errors.js";
import { Random } from "../../core/random.js";
import { contentHash } from "../../models/tower.js";
import { NAME, sentencesIn, T5 } from "../../models/translator/english.js";
import { stepsOf } from "../../models/translator/feeds.js";
import { languagesIn, readLanguage, type SavedLanguage, writeTranslator } from "../../models/translator/folder.js";
import { Lexicon, type Option, traitsOf } from "../../models/translator/lexicon.js";
import { POINTER_SIZE, pointerShapes } from "../../networks/pointer.js";
import type { Tensors } from "../../tensor/optimisers.js";
import { elementCount } from "../../tensor/tensor.js";
import { cardOf } from "../card.js";
import { digest } from "../checkpoint.js";
import type { Curriculum, Learner } from "../learner.js";
import type { TrainOptions } from "../options.js";
import { type Aligned, align, type Pair, tablesOf, tokensOf } from "./align.js";
import { type PairExample, translatorLearner, UNOFFERED } from "./learner.js";
import { type Pairs, readPairs, type Translated } from "./pairs.js";

/** A pair learns with a lexicon that was counted without its own fold, and so meets new words as a real caption will. */
const FOLDS = 8;
/** One caption in this many is held out, where the file has no dev split. */
const HOLD_OUT = 20;
/** A feature gets an embedding if it is met this often. In an option that is not chosen, it counts for little. */
const [LEAST_COUNT, UNCHOSEN] = [5, 0.01];

/** A pair for each sentence, where both sides have as many. */
function pairsOf(caption: Translated, { glossary }: Pairs): (Pair & Translated)[] {
  const english = sentencesIn(caption.english, [NAME], (key) => glossary.has(key));
  const foreign: string[][] = [[]];
  for (const token of tokensOf(caption.text)) {
    foreign[foreign.length - 1].push(token);
    if (/^[.!?।]$/.test(token)) foreign.push([]);
  }
  const sentences = foreign.filter(({ length }) => length > 0);
  if (sentences.length !== english.length) return [{ ...caption, words: english.flat(), tokens: sentences.flat() }];
  return english.map((words, at) => ({ ...caption, words, tokens: sentences[at] }));
}

function exampleOf({ place, english, text }: Translated, { words, links }: Aligned, lexicon: Lexicon): PairExample {
  const { slots, options: offered } = lexicon.sentence(words);
  const options = [...offered];
  const answers = links.map(({ slot, form }): Option => {
    const found = options.find((option) => option.slot === slot && option.form === form);
    return found ?? options[options.push({ slot, form, gender: "", features: [UNOFFERED, ...traitsOf(form, "")] }) - 1];
  });
  const hash = contentHash(Buffer.from(english));
  return { file: place, hash, texts: [text], words, sentence: { slots, options }, answers };
}

function featuresIn(examples: readonly PairExample[], known: ReadonlySet<string>): string[] {
  const counts = new Map<string, number>();
  const meet = (parts: readonly { features: readonly string[] }[], weight: number): void => {
    for (const { features } of parts) for (const name of features) counts.set(name, (counts.get(name) ?? 0) + weight);
  };
  for (const { sentence, answers } of examples) {
    meet([...sentence.slots, ...answers], 1);
    meet(stepsOf({ sentence, chosen: answers }), 0.2);
    meet(sentence.options, UNCHOSEN);
  }
  return [...counts].filter(([name, count]) => count >= (known.has(name) ? 1 : LEAST_COUNT)).map(([name]) => name);
}

/** Of the languages in `folder`, this one or else the one whose glossary has most translations that begin alike. */
async function nearestIn(folder: string, { lang, glossary }: Pairs): Promise<SavedLanguage> {
  const tags = await languagesIn(folder);
  const saved = await Promise.all((tags.includes(lang) ? [lang] : tags).map((tag) => readLanguage(folder, tag)));
  const likeness = saved.map(({ tables }) => {
    const alike = tables.glossary.filter(([key, [[form]]]) => glossary.get(key)?.[0][0].startsWith(form.slice(0, 4)));
    return alike.length;
  });
  return saved[likeness.indexOf(Math.max(...likeness))];
}

/** Random weights, or those of `start` with its rows for the features that both have. */
function firstParameters(features: readonly string[], random: Random, start?: SavedLanguage): Tensors {
  const { width } = POINTER_SIZE;
  const fresh = Object.entries(pointerShapes(features.length)).map(([name, shape]) => {
    const spread = name.endsWith(".weight") ? (name.endsWith(".out.weight") ? 0.4 : 1) / Math.sqrt(shape[0]) : 0;
    const [mean, deviation] = [Number(name.endsWith(".gain")), name === "features" ? 0.1 : spread];
    return [name, { shape, data: new Float32Array(elementCount(shape)).map(() => mean + deviation * random.normal()) }];
  });
  const parameters: Tensors = Object.fromEntries(fresh);
  if (!start) return parameters;
  for (const [id, name] of features.entries()) {
    const from = start.features.indexOf(name) * width;
    if (from >= 0)
      parameters.features.data.set(start.parameters.features.data.subarray(from, from + width), id * width);
  }
  return { ...start.parameters, features: parameters.features };
}

/** `folder` holds the translator to start from, if any. */
export async function translatorCurriculum(data: string, options: TrainOptions, folder?: string): Promise<Curriculum> {
  const file = await readPairs(data);
  const { lang, captions, glossary } = file;
  const hasDev = captions.some(({ split }) => split === "val");
  const dev = captions.filter(({ split }, at) => (hasDev ? split === "val" : !split && at % HOLD_OUT === HOLD_OUT - 1));
  const train = captions.filter((caption) => caption.split !== "test" && !dev.includes(caption));
  if (train.length === 0)
    throw new CutlineError("invalid_data", `${data} has no caption outside its dev and test splits`);
  options.onStatus?.(`Aligning ${train.length} captions in "${lang}", with ${glossary.size} words in the glossary`);

  const [trainPairs, devPairs] = [train, dev].map((some) => some.flatMap((caption) => pairsOf(caption, file)));
  const all = align([...trainPairs, ...devPairs], glossary);
  const aligned = all.slice(0, trainPairs.length);
  const tables = tablesOf(aligned, glossary);
  const lexicons = Array.from({ length: FOLDS }, (_, fold) => {
    const others = aligned.filter((_, at) => at % FOLDS !== fold);
    return new Lexicon(tablesOf(others, glossary, tables));
  });
  const whole = new Lexicon(tables);
  const examples = {
    train: trainPairs.map((pair, at) => exampleOf(pair, aligned[at], lexicons[at % FOLDS])),
    dev: devPairs.map((pair, at) => exampleOf(pair, all[aligned.length + at], whole)),
  };
  const start = folder === undefined ? undefined : await nearestIn(folder, file);
  const features = featuresIn(examples.train, new Set(start?.features));
  return {
    examples,
    parameters: firstParameters(features, new Random(options.seed ?? 0), start),
    defaults: { epochs: 4, batch: 32, rate: 0.002 },
    settings: { lang, glossary: digest([JSON.stringify(tables.glossary)]) },
    learner: (parameters): Promise<Learner> => translatorLearner(lang, { tables, features, parameters }, options),
    write(out, parameters, record): Promise<void> {
      const training = { ...record, from: folder && record.from, images: undefined, precision: undefined };
      const card = cardOf("A translator of English captions, on the encoder of", T5.repo, training);
      return writeTranslator(out, new Map([[lang, { tables, features, parameters }]]), training, card);
    },
  };
}
