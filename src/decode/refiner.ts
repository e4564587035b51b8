import { Completer, EFFORT } from "../controls/completion.js";
import type { Request } from "../controls/request.js";
import { bansOf, type Draft, Rules } from "../controls/rules.js";
import { CutlineError } from "../core/errors.js";
import { Random } from "../core/random.js";
import { ENGLISH } from "../languages/english.js";
import { termsOf } from "../text/bans.js";
import { levelOf } from "../text/words.js";
import type { Decoded } from "./beam.js";
import { avoidingRepeats, BEAMS, nextSlot, totalOf, writeLeftToRight } from "./left-to-right.js";
import { Ranking } from "./ranking.js";
import { adjust, type Filler, passesOf, type Refinement, refine, type SlotFilter, type Written } from "./refine.js";
import { END, FULL_STOP, isWord, MASK, slotsOf, type Words } from "./refine-words.js";
import { checkAbort } from "./scorer.js";

/** CLID's nucleus. */
const TOP_P = 0.95;
/** How many times to draw in all while samples repeat each other. */
const ROUNDS = 4;

/** A model that fills slots, looking at one image. */
export interface MaskedModel {
  readonly fill: Filler;
  readonly words: Words;
  /** The level that was commonest in its training. */
  readonly usualLevel: number;
  /** It has also learned to read from left to right. */
  readonly leftToRight?: boolean;
}

/** Of the levels that the request allows, the nearest to the usual one. */
function levelFor({ words }: Request, usual: number): number {
  return words ? Math.min(Math.max(usual, levelOf(words.min)), levelOf(words.max)) : usual;
}

/** One caption for a request from `parseControls`: the likeliest token in each slot, unless there is a `draw`. */
export async function refined(
  model: MaskedModel,
  request: Request,
  options: Pick<Refinement, "signal" | "draw"> = {},
): Promise<Decoded> {
  const { words, usualLevel, leftToRight } = model;
  const fill = leftToRight ? avoidingRepeats(model.fill, words) : model.fill;
  const { enforce, paragraph, endDecay } = request;
  const level = levelFor(request, usualLevel);
  const filter = enforce ? slotFilterOf(request, words) : undefined;
  const refinement = { ...options, level, passes: passesOf(level, paragraph), endDecay, filter };
  const slots = await (leftToRight ? writeLeftToRight : refine)(fill, refinement);
  const { text, written, forced } = enforce
    ? await new Repairer({ ...model, fill }, request).repair(slots, refinement)
    : { text: words.text(slots.map(({ token }) => token)), written: slots, forced: false };
  return { text, confidence: Math.min(1, Math.exp(totalOf(written) / written.length)), forced };
}

/** `request.count` nucleus samples. They differ unless the model has too little to say. */
export async function refinedSamples(model: MaskedModel, request: Request, signal?: AbortSignal): Promise<Decoded[]> {
  const { count = 1, topP = TOP_P, seed = 0 } = request;
  const samples: Decoded[] = [];
  const repeats: Decoded[] = [];
  for (let attempt = 0; attempt < ROUNDS * count && samples.length < count; attempt++) {
    const random = new Random(seed, attempt);
    const drawn = await refined(model, request, { signal, draw: (row) => new Ranking(row).draw(topP, random) });
    (samples.some(({ text }) => text === drawn.text) ? repeats : samples).push(drawn);
  }
  return [...samples, ...repeats].slice(0, count);
}

/**
 * The part of a request that single slots can keep: its length, banned words, and no word twice running. The model then
 * writes around those in every pass. It guarantees nothing: `repair` does.
 */
function slotFilterOf(request: Request, words: Words): SlotFilter {
  const { min, max } = request.words ?? { min: 1, max: Infinity };
  const bans = bansOf(request, ENGLISH);
  const banned: boolean[] = [];
  // With no length to reach, a second sentence is better dropped than run on.
  const stops = request.paragraph || !request.words;
  return (tokens: readonly number[], slot: number): ReturnType<SlotFilter> => {
    const before = tokens.slice(0, slot).filter(isWord).length;
    if (before >= max) return "end";
    return (token: number): boolean => {
      if (token === END) return before >= min;
      if (!isWord(token) || (!stops && words.stops(token))) return false;
      banned[token] ??= bans.find(termsOf(words.piece(token))) !== undefined;
      return !banned[token] && token !== tokens[slot - 1] && token !== tokens[slot + 1];
    };
  };
}

/** The slots before a fault often lead into it, so this many are written again too. */
const RUN_UP = 4;

interface Repaired {
  readonly text: string;
  /** The slots that the text came from. */
  readonly written: readonly Written[];
  readonly forced: boolean;
}

interface Path {
  readonly draft: Draft;
  readonly written: readonly Written[];
  readonly score: number;
}

/** Holds refined captions to all of a request's rules. */
class Repairer {
  readonly #model: MaskedModel;
  readonly #rules: Rules;
  readonly #completer: Completer;

  constructor(model: MaskedModel, request: Request) {
    this.#model = model;
    this.#rules = new Rules(request);
    this.#completer = new Completer(this.#rules);
  }

  /** The caption as it is if it breaks no rule. Otherwise it is written again, left to right, from before its fault. */
  async repair(written: readonly Written[], refinement: Refinement): Promise<Repaired> {
    const paths: Path[] = [{ draft: this.#rules.begin() as Draft, written: [], score: 0 }];
    for (const slot of written) {
      const next = this.#grow(paths[paths.length - 1], slot);
      if (!next) break;
      if (slot.token === END) return { text: next.draft.text, written, forced: written.some(({ forced }) => forced) };
      paths.push(next);
    }
    const opening = paths.slice(0, Math.max(1, paths.length - RUN_UP));
    return { ...(await this.#search(opening, refinement)), forced: true };
  }

  #grow(from: Path, slot: Written): Path | undefined {
    const piece = this.#model.words.piece(slot.token, from.written.at(-1)?.token);
    const draft = piece === "" ? from.draft : this.#rules.append(from.draft, piece, "model");
    if (!draft?.tally || !(slot.token === END ? this.#rules.canEnd(draft) : this.#completer.hasRoom(draft))) return;
    return { draft, written: [...from.written, slot], score: from.score + slot.logProbability };
  }

  /** Beam search on from the last of `trail`. */
  async #search(trail: Path[], refinement: Refinement): Promise<Omit<Repaired, "forced">> {
    const { level, signal } = refinement;
    let live = trail.slice(-1);
    let best: Path | undefined;
    const canWin = ({ score }: Path): boolean => !best || score > best.score;
    for (let slot = trail.length - 1; slot < slotsOf(level) && live.length > 0; slot++) {
      await checkAbort(signal);
      const questions = live.map(({ written }) => nextSlot(written, level, this.#model.leftToRight));
      const rows = await this.#model.fill(level, questions);
      const grown = live.flatMap((path, beam) => this.#moves(path, adjust(rows[beam], slot, refinement)));
      const ranked = grown.filter(canWin).sort((a, b) => b.score - a.score);
      best = ranked.find(({ written }) => written[slot].token === END) ?? best;
      live = ranked.filter(canWin).slice(0, BEAMS);
      trail.push(...live.slice(0, 1));
    }
    return best ? { text: best.draft.text, written: best.written } : this.#lastResort(trail);
  }

  #moves(from: Path, row: Float32Array): Path[] {
    // Where the model would end, a paragraph that lacks its second sentence can break instead.
    if (this.#rules.paragraph && from.draft.tally?.sentences === 0) row[FULL_STOP] = Math.max(row[FULL_STOP], row[END]);
    const take = (token: number): Path[] => {
      const path = this.#grow(from, { token, logProbability: row[token], forced: false });
      return path ? [path] : [];
    };
    const moves: Path[] = [];
    for (const token of from.draft.tally?.over ? [] : new Ranking(row)) {
      if (moves.length >= BEAMS) break;
      if (token !== END) moves.push(...take(token));
    }
    return [...moves, ...take(END)];
  }

  /** Filler after the longest opening that can be finished. The empty one can: its request was accepted. */
  #lastResort(trail: readonly Path[]): Omit<Repaired, "forced"> {
    for (const { draft, written } of trail.toReversed()) {
      const rest = this.#completer.complete(draft, written.length > 0 ? EFFORT.step : EFFORT.request);
      if (!rest) continue;
      const filler = rest.map(() => ({ token: MASK, logProbability: -Math.log(this.#model.words.size), forced: true }));
      return { text: (rest.at(-1)?.draft ?? draft).text, written: [...written, ...filler] };
    }
    throw new CutlineError("conflicting_controls", "The controls leave no way to write a caption");
  }
}
