// Writes one English text in one language, through the search that enforces every control.
import type { Request } from "../../controls/request.js";
import type { Scorer, Step } from "../../decode/scorer.js";
import { type Decoded, search } from "../../decode/search.js";
import { LANGUAGES } from "../../languages/index.js";
import type { Program } from "../../tensor/runtime.js";
import type { Values } from "../../tensor/tensor.js";
import type { Tokenizer } from "../../text/tokenizer.js";
import { endsSentence } from "../../text/words.js";
import { type Reader, sentencesIn } from "./english.js";
import { feedsOf, type Translation } from "./feeds.js";
import { END, JOINT, type Lexicon, type Option, spelledAfter } from "./lexicon.js";

/** One language's part of a translator. */
export interface Writer {
  readonly lexicon: Lexicon;
  /** The rows of `table`, by feature. */
  readonly ids: ReadonlyMap<string, number>;
  readonly table: Values;
  /** From `feedsOf` to the log-probabilities of the `options`. */
  readonly program: Pick<Program, "run">;
}

/** The log-probability of an ending that the network does not offer, and that a limit may still call for. */
const LAST_RESORT = -40;
/** Nats that a sentence pays for each content word that it leaves out. The search would otherwise skip what is hard. */
const OMISSION = 1.5;
const STOP = /^[.!?।]$/;

/** The pieces of one translation: its end, the bytes, which spell whatever the rules impose, and then whole words. */
class Pieces implements Tokenizer {
  readonly end = 0;
  readonly pieces = [new Uint8Array(), ...Array.from({ length: 256 }, (_, byte) => Uint8Array.of(byte))];
  readonly #tokens = new Map<string, number>([["", 0]]);

  /** The token of this text, which is added if it is new. */
  tokenOf(text: string): number {
    if (!this.#tokens.has(text)) this.#tokens.set(text, this.pieces.push(new TextEncoder().encode(text)) - 1);
    return this.#tokens.get(text) as number;
  }

  encode(text: string): number[] {
    const chunks = text.match(/ ?[\p{L}\p{N}\p{M}]+|./gsu) ?? [];
    const tokens: number[] = [];
    while (chunks.length > 0) {
      const count = chunks.findLastIndex((_, at) => this.#tokens.has(chunks.slice(0, at + 1).join(""))) + 1;
      const taken = chunks.splice(0, count || 1).join("");
      tokens.push(...(count ? [this.tokenOf(taken)] : [...Buffer.from(taken)].map((byte) => 1 + byte)));
    }
    return tokens;
  }
}

/** A hypothesis: which sentence it is in, and what it has chosen there. */
interface State {
  readonly at: number;
  readonly chosen: readonly Option[];
}

function scorerOf(
  { lexicon, ids, table, program }: Writer,
  sentences: readonly Omit<Translation, "chosen">[],
  { style, prefix, mention, lang }: Request,
): [Scorer, Tokenizer] {
  const pieces = new Pieces();
  const goesOn = /[\p{L}\p{N}\p{M},]\s*$/u.test(prefix);
  const tokenOf = ({ form, features }: Option, before: string, opens: boolean): number => {
    if (form === END) return pieces.end;
    const spelled = spelledAfter(before, form);
    if (features.includes("is {name}")) return pieces.tokenOf(spelled);
    if (style === "tags") return pieces.tokenOf(spelled.toLowerCase());
    // A word that is left in English is nearly always a noun.
    const capital = opens || (LANGUAGES[lang].spelling.capitalNouns && features[0].startsWith("copy a"));
    return pieces.tokenOf(capital ? spelled.replace(/^ \p{Ll}(?!\p{Lu})/u, (start) => start.toUpperCase()) : spelled);
  };
  // Every row must have room for every token, so all are numbered first.
  for (const option of sentences.flatMap(({ sentence }) => sentence.options))
    for (const before of ["", "-", JOINT]) for (const opens of [false, true]) tokenOf(option, before, opens);
  for (const phrase of mention) pieces.tokenOf(` ${phrase}`);
  const endings = [pieces.end, pieces.tokenOf(LANGUAGES[lang].stop)];

  /** For each hypothesis, the likeliest option that each token spells. */
  let tips: (State & { readonly spelled: ReadonlyMap<number, Option> })[] = [];

  const score = async (states: readonly State[]): Promise<Float32Array[]> => {
    const batch = states.map(({ at, chosen }) => ({ ...sentences[at], chosen }));
    const { feeds, steps } = feedsOf(batch, ids, table);
    const { data, shape } = (await program.run(feeds)).options;
    const rows = states.map(() => new Float32Array(pieces.pieces.length));
    tips = states.map(({ at, chosen }, index) => {
      const scores = data.subarray((index * steps + chosen.length) * shape[1]);
      const [row, spelled] = [rows[index], new Map<number, Option>()];
      const opens = chosen.length === 0 && (at > 0 || !goesOn);
      const { slots, options } = sentences[at].sentence;
      const omitted = (last: Option): number =>
        slots.filter(
          ({ needed, isContent }, place) =>
            needed && isContent && ![...chosen, last].some(({ slot }) => slot === place),
        ).length;
      const ranked = [...options.entries()].sort(([a], [b]) => scores[a] - scores[b]);
      for (const [place, option] of ranked) {
        if (option.form === END && at < sentences.length - 1) continue;
        const token = tokenOf(option, chosen.at(-1)?.form ?? "", opens);
        const closes = option.form === END ? !STOP.test(chosen.at(-1)?.form ?? "") : STOP.test(option.form);
        const clash = lexicon.clash(chosen, option);
        row[token] += Math.exp(scores[place] + (option.prior ?? 0) + clash - (closes ? OMISSION * omitted(option) : 0));
        spelled.set(token, option);
      }
      row.set(row.map(Math.log));
      for (const token of endings) row[token] = Math.max(row[token], LAST_RESORT);
      return { at, chosen, spelled };
    });
    return rows;
  };

  /** A token that spells no option, as one of the user's own words may, leaves the hypothesis where it was. */
  const advance = (steps: readonly Omit<Step, "text">[]): Promise<Float32Array[]> =>
    score(
      steps.map(({ parent, token }) => {
        const { at, chosen, spelled } = tips[parent];
        const option = spelled.get(token);
        if (option && STOP.test(option.form) && at < sentences.length - 1) return { at: at + 1, chosen: [] };
        return { at, chosen: option ? [...chosen, option] : chosen };
      }),
    );

  const start: Scorer["start"] = async (given) => {
    let [row] = await score([{ at: 0, chosen: [] }]);
    // A prefix that says what the caption would have said is not said again. Any other only stands before it.
    for (const { token } of endsSentence(prefix.trim()) ? [] : given)
      if (tips[0].spelled.get(token)?.slot || row[token] > -3) [row] = await advance([{ parent: 0, token }]);
    return row;
  };
  return [{ start, advance }, pieces];
}

/** Reads `english`, in which `names` are to be copied. The result writes it under a request's guarantees. */
export async function translationOf(
  writer: Writer,
  reader: Pick<Reader, "features">,
  english: string,
  names: readonly string[],
): Promise<(request: Request, signal?: AbortSignal) => Promise<Decoded>> {
  const { lexicon } = writer;
  const found = sentencesIn(english, names, lexicon.lists);
  const sentences: Omit<Translation, "chosen">[] = [];
  for (const words of found.length > 0 ? found : [[{ text: ".", key: "." }]])
    sentences.push({ sentence: lexicon.sentence(words), english: await reader.features(words) });
  return (request, signal) => search(...scorerOf(writer, sentences, request), request, { signal, beams: 4 });
}
