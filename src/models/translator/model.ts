// A translator has an English model caption the image, and writes that caption in another language.
import { LRUCache } from "lru-cache";
import { type Controls, parseControls } from "../../controls/controls.js";
import type { Request } from "../../controls/request.js";
import { wordLimits } from "../../controls/rules.js";
import { LIMITS } from "../../controls/table.js";
import { CutlineError } from "../../core/errors.js";
import type { Decoded } from "../../decode/search.js";
import { ENGLISH } from "../../languages/english.js";
import { POINTER_SIZE, Pointer } from "../../networks/pointer.js";
import { hardwareOf } from "../../tensor/device.js";
import { compile, type Program } from "../../tensor/runtime.js";
import { constant } from "../../tensor/tensor.js";
import { countTokens } from "../../text/clip.js";
import { countChars, countWords, splitWords } from "../../text/words.js";
import { type Alternative, type Caption, captionOf } from "../caption.js";
import type { EngineOptions } from "../engine.js";
import type { EncodedImage, FolderFamily, Model, ModelInfo } from "../model.js";
import { loadReader, type Reader } from "./english.js";
import { languagesIn, readLanguage, translatorDigest } from "./folder.js";
import { Lexicon } from "./lexicon.js";
import { translationOf, type Writer } from "./writer.js";

/** How many English captions are tried, in search of one whose translation has the right length. */
const ATTEMPTS = 4;

type Lengths = Pick<Request, "words" | "maxChars" | "maxTokens">;

export async function loadWriter(
  folder: string,
  tag: string,
  options: EngineOptions,
): Promise<Writer & { program: Program }> {
  const { tables, features, parameters } = await readLanguage(folder, tag);
  const constants = Object.fromEntries(Object.entries(parameters).map(([name, values]) => [name, constant(values)]));
  const program = await compile({ options: new Pointer(POINTER_SIZE, constants).trace().options }, hardwareOf(options));
  const ids = new Map(features.map((name, id) => [name, id]));
  return { lexicon: new Lexicon(tables), ids, table: parameters.features, program };
}

/** The English for a user's phrase, whole or word by word. Nothing if a word of it is unknown. */
function glossed(phrase: string, lexicon: Lexicon): string[] | undefined {
  const whole = lexicon.englishOf(phrase);
  const words = whole ? [whole] : splitWords(phrase).map((word) => lexicon.englishOf(word));
  if (words.length === 0 || !words.every((word) => word !== undefined)) return undefined;
  return words.filter((word) => !ENGLISH.dangles(word));
}

/** What to ask in English. Where the English words cannot keep every control, the translation alone has to. */
function inEnglish(request: Request, { words, ...limits }: Lengths, lexicon: Lexicon): Request {
  const { paragraph, style, context, skeleton, predictSkeleton, neutral, count, topP, seed, enforce, subject } =
    request;
  const plain = { paragraph, style, context, skeleton, predictSkeleton, neutral, count, topP, seed, enforce };
  const mention = request.mention.flatMap((each) => (each === subject ? [] : (glossed(each, lexicon) ?? each)));
  const named = { ...plain, subject, mention: mention.slice(0, LIMITS.mention) };
  const avoid = request.avoid.map((each) => glossed(each, lexicon)?.join(" ") || each).slice(0, LIMITS.avoid);
  const lengths = { ...limits, words: words && `${words.min}-${words.max}` };
  const wishes: Controls[] = [{ ...named, avoid, ...lengths }, { ...named, ...lengths }, named];
  for (const controls of wishes) {
    try {
      return parseControls(controls);
    } catch (error) {
      if (!(error instanceof CutlineError)) throw error;
    }
  }
  return parseControls(plain);
}

/** The lengths to ask of the next English caption, given what this one became. Nothing if its translation fits. */
function corrected(asked: Lengths, english: string, text: string, request: Request): Lengths | undefined {
  const { maxChars = Infinity, maxTokens } = request;
  const excess = Math.max(countChars(text) / maxChars, maxTokens ? countTokens(text) / maxTokens : 0);
  const [{ min, max }, words, englishWords] = [wordLimits(request), countWords(text), countWords(english)];
  const missing = Math.min(max, Math.max(min, words)) - words;
  if (excess <= 1 && missing === 0) return undefined;
  const step = Math.sign(missing) * Math.max(1, Math.round((Math.abs(missing) * englishWords) / Math.max(1, words)));
  const aim = Math.min(LIMITS.words, Math.max(1, englishWords + step));
  const slack = Math.floor((max - min) / 2);
  const chars = Math.min(countChars(english), asked.maxChars ?? Infinity);
  const range = step > 0 ? [aim, Math.min(LIMITS.words, aim + slack)] : [Math.max(1, aim - slack), aim];
  return {
    words: missing ? { min: range[0], max: range[1] } : asked.words,
    maxChars: excess > 1 ? Math.max(1, Math.floor(chars / excess)) : asked.maxChars,
    maxTokens: asked.maxTokens,
  };
}

/** A limit is met by asking for another English caption. Only if none fits does the search bend a translation to it. */
export async function translatedCaption(
  { model, writer, reader }: { model: string; writer: Writer; reader: Reader },
  captionInEnglish: (request: Request) => Promise<Caption>,
  request: Request,
  signal?: AbortSignal,
): Promise<Caption> {
  const { words, maxChars, maxTokens, mention, subject } = request;
  const names = mention.filter((each) => each === subject || !glossed(each, writer.lexicon));
  const unlimited = { ...request, words: { min: 1, max: 2 * LIMITS.words }, maxChars: undefined, maxTokens: undefined };
  const translate = async (english: Alternative, rules: Request): Promise<Decoded> => {
    const { text, confidence, forced } = await (await translationOf(writer, reader, english.text, names))(
      rules,
      signal,
    );
    return { text, confidence: confidence * english.confidence, forced: forced || english.forced };
  };
  const fitting = async (english: Alternative): Promise<Decoded> => {
    const free = await translate(english, unlimited);
    return request.enforce && corrected({}, english.text, free.text, request) ? translate(english, request) : free;
  };
  const result = (english: Caption, best: Decoded): Promise<Caption> =>
    captionOf(model, { ...request, skeleton: english.skeleton }, best, () =>
      Promise.all((english.alternatives ?? []).map(fitting)),
    );

  const tried: Caption[] = [];
  for (let lengths: Lengths | undefined = { words, maxChars, maxTokens }; lengths && tried.length < ATTEMPTS; ) {
    const english = await captionInEnglish(inEnglish(request, lengths, writer.lexicon));
    if (tried.some(({ text }) => text === english.text)) break;
    tried.push(english);
    const free = await translate(english, unlimited);
    lengths = corrected(lengths, english.text, free.text, request);
    if (!lengths || !request.enforce) return result(english, free);
  }
  const bent = await Promise.all(tried.map(async (english) => ({ english, best: await translate(english, request) })));
  const [{ english, best }] = bent.sort((a, b) => b.best.confidence - a.best.confidence);
  return result(english, { ...best, forced: true });
}

/** Each image's last English captions, which its other languages share. */
const written = new WeakMap<EncodedImage, LRUCache<string, Caption>>();

async function remembered(image: EncodedImage, request: Request, signal?: AbortSignal): Promise<Caption> {
  const captions = written.get(image) ?? new LRUCache({ max: 2 * ATTEMPTS });
  written.set(image, captions);
  const key = JSON.stringify(request);
  const caption = captions.get(key) ?? (await image.caption(request, { signal }));
  captions.set(key, caption);
  return caption;
}

/** The registry supplies the digests of other families' models. */
export function translatorFamily(digestOf: (model: ModelInfo) => Promise<string>): FolderFamily {
  return {
    async describe({ folder, pivot }): Promise<Partial<ModelInfo>> {
      const { styles, reads, refuses } = pivot as ModelInfo;
      return { languages: await languagesIn(folder), styles, reads, refuses };
    },
    digest: async ({ folder, pivot }): Promise<string> => translatorDigest(folder, await digestOf(pivot as ModelInfo)),
    async load({ name: model, folder }, options): Promise<Model> {
      const reader = await loadReader(options);
      const writers = new Map<string, ReturnType<typeof loadWriter>>();
      const writerOf = (tag: string): Promise<Writer> => {
        const loading = writers.get(tag) ?? loadWriter(folder, tag, options);
        writers.set(tag, loading);
        loading.catch(() => writers.delete(tag));
        return loading;
      };
      return {
        encode: async (_, pivoted): Promise<EncodedImage> => ({
          async caption(request, { signal } = {}): Promise<Caption> {
            const parts = { model, reader, writer: await writerOf(request.tag ?? request.lang) };
            const english = (asked: Request): Promise<Caption> => remembered(pivoted as EncodedImage, asked, signal);
            return translatedCaption(parts, english, request, signal);
          },
        }),
        async close(): Promise<void> {
          const closing = [...writers.values()].map(async (writer) => (await writer).program.close());
          await Promise.allSettled([reader.close(), ...closing]);
        },
      };
    },
  };
}
