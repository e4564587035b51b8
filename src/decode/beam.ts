import type { Guide, Move } from "./guide.js";
import type { Ranking } from "./ranking.js";
import type { Step } from "./scorer.js";
import { calibrated, chanceOfTruth, type Written, worthOf } from "./truth.js";

/** Keeps scores finite when a rule calls for a token that the model thinks impossible. */
const LEAST_LOG_PROBABILITY = -50;
/** A live hypothesis could still win if this many more tokens at no cost would put it ahead. */
const FREE_TOKENS = 3;
/**
 * Imposed tokens are charged as if every caption had this many tokens. Spread over the caption's own length, the cost of
 * a rare mention would make it pay to ramble first.
 */
const USUAL_TOKENS = 12;

export interface Decoded {
  readonly text: string;
  /** The geometric mean of the probabilities that the model gave the generated tokens, or else their chance of truth. */
  readonly confidence: number;
  /** A rule overrode the model's first choice somewhere in this caption. */
  readonly forced: boolean;
}

/** A search's progress. */
export interface Draft {
  /** The likeliest text so far. A later draft may take back any of it beyond `settled`. */
  readonly text: string;
  /** The words that every hypothesis starts with, and so the caption too. */
  readonly settled: string;
}

export interface BeamSettings {
  readonly width: number;
  readonly lengthPenalty: number;
  /** Where this is set, the confidence is the chance of truth, and its logarithm counts this much in a caption's merit. */
  readonly caution?: number;
  /**
   * Makes the search a sampler. The drawn token costs nothing and others cost what they always do, so the result is
   * the plain sample if the rules allow it, and otherwise the likeliest departure from it.
   */
  readonly draw?: (ranking: Ranking) => number;
}

interface Path {
  readonly score: number;
  /** The part of the score that is from imposed tokens. */
  readonly imposed: number;
  readonly logProbability: number;
  readonly regret: number;
  readonly spelling?: boolean;
  readonly tokens: readonly Written[];
  readonly forced: boolean;
}

interface Hypothesis<State> extends Path, Candidate {
  readonly move: Move<State>;
  /** The row that it grew from. */
  readonly parent: number;
}

/** One beam search, advanced from outside so that several can share a model's batches. */
export class Beam<State> {
  readonly #guide: Guide<State>;
  readonly #settings: BeamSettings;
  #live: (Path & { readonly state: State })[];
  /** Until a caption is finished, one live hypothesis is known to have a way to finish. So the search cannot fail. */
  #anchor: { readonly index: number; readonly proven: State };
  #best?: Hypothesis<State> & { readonly merit: number };

  constructor(guide: Guide<State>, settings: BeamSettings) {
    this.#guide = guide;
    this.#settings = settings;
    this.#live = [
      { state: guide.start, score: 0, imposed: 0, logProbability: 0, regret: 0, tokens: [], forced: false },
    ];
    this.#anchor = { index: 0, proven: guide.start };
  }

  /** Takes a ranking for each of the last steps, and gives the next steps. None means that `result` is ready. */
  advance(rankings: readonly Ranking[]): Step[] {
    const grown = this.#live.flatMap((_, parent) => this.#expand(parent, rankings[parent]));
    for (const hypothesis of grown) this.#keepIfBest(hypothesis);
    const candidates = distinct(grown.filter((it) => it.move.kind !== "end" && this.#canWin(it)));
    const kept = allocate(candidates, this.#settings.width);
    if (!this.#best) this.#secure(kept, candidates, rankings);
    this.#live = kept.map((hypothesis) => ({ ...hypothesis, state: hypothesis.move.state }));
    return kept.map(({ parent, move }) => ({ parent, token: move.token, text: move.text }));
  }

  result(): Decoded {
    if (!this.#best) throw new Error("The search has not finished");
    const { move, logProbability, tokens, forced } = this.#best;
    const mean = Math.min(1, Math.exp(logProbability / tokens.length));
    return { text: move.text, confidence: this.#settings.caution === undefined ? mean : calibrated(tokens), forced };
  }

  /** `steps` are what `advance` last gave. */
  draft(steps: readonly Step[]): Draft {
    const texts = [...steps, ...(this.#best ? [this.#best.move] : [])].map(({ text }) => text);
    let shared = 0;
    while (shared < texts[0].length && texts.every((text) => text[shared] === texts[0][shared])) shared++;
    return { text: this.#best?.move.text ?? texts[0], settled: texts[0].slice(0, shared).replace(/\s*\S*$/, "") };
  }

  #expand(parent: number, ranking: Ranking): Hypothesis<State>[] {
    const drawn = this.#settings.draw?.(ranking);
    const moves = this.#guide.moves(this.#live[parent].state, ranking, this.#settings.width, drawn);
    const wanted = drawn ?? ranking.best;
    const ruledOut = !moves.some((move) => move.token === wanted && move.kind !== "unsure");
    return moves.map((move) => {
      const forced = move.token !== wanted && (ruledOut || move.imposed === true);
      return this.#grow(parent, move, ranking, forced, move.token === drawn);
    });
  }

  #grow(parent: number, move: Move<State>, { row, best }: Ranking, forced: boolean, free: boolean): Hypothesis<State> {
    const from = this.#live[parent];
    const logProbability = Math.max(row[move.token], LEAST_LOG_PROBABILITY);
    const penalty = Math.min(move.penalty ?? 0, -LEAST_LOG_PROBABILITY);
    const score = free ? from.score : from.score + logProbability - penalty;
    const loss = Math.max(0, from.score - score + (row[best] || 0));
    return {
      move,
      parent,
      score,
      imposed: from.imposed + (move.imposed && !free ? logProbability : 0),
      rank: score - (move.debt ?? 0),
      regret: from.regret + (from.spelling ? 0 : loss),
      spelling: move.kind === "spelling",
      logProbability: from.logProbability + logProbability,
      tokens: [...from.tokens, { text: move.text, logProbability: move.imposed ? 0 : logProbability }],
      forced: from.forced || forced,
    };
  }

  #merit({ score, imposed, tokens }: Path, spare: number = 0): number {
    const { lengthPenalty, caution } = this.#settings;
    const truth = caution ? caution * Math.log(spare > 0 ? chanceOfTruth(tokens) : worthOf(tokens)) : 0;
    return (
      (score - imposed) / (tokens.length + spare) ** lengthPenalty + imposed / USUAL_TOKENS ** lengthPenalty + truth
    );
  }

  #canWin(path: Path, spare: number = FREE_TOKENS): boolean {
    return !this.#best || this.#merit(path, spare) > this.#best.merit;
  }

  #keepIfBest(hypothesis: Hypothesis<State>): void {
    if (hypothesis.move.kind === "end" && this.#canWin(hypothesis, 0)) this.#keep(hypothesis);
  }

  #keep(best: Hypothesis<State>): void {
    this.#best = { ...best, merit: this.#merit(best) };
  }

  /** Moves the anchor on, adding a hypothesis to `kept` if none there can be proven. */
  #secure(kept: Hypothesis<State>[], candidates: readonly Hypothesis<State>[], rankings: readonly Ranking[]): void {
    for (const hypothesis of new Set([...kept, ...candidates])) {
      const proven = this.#guide.prove(hypothesis.move.state);
      if (proven === undefined) continue;
      if (!kept.includes(hypothesis)) kept.push(hypothesis);
      this.#anchor = { index: kept.indexOf(hypothesis), proven };
      return;
    }
    const { index, proven } = this.#anchor;
    const move = this.#guide.lastResort(proven);
    const hypothesis = this.#grow(index, move, rankings[index], true, false);
    if (move.kind === "end") this.#keep(hypothesis);
    else this.#anchor = { index: kept.push(hypothesis) - 1, proven: move.state };
  }
}

/** Best first, and one of each text. On a tie, the model's own way to a text beats the imposed one. */
function distinct<State>(hypotheses: Hypothesis<State>[]): Hypothesis<State>[] {
  const seen = new Set<string>();
  return hypotheses
    .sort((a, b) => b.rank - a.rank || Number(a.forced) - Number(b.forced))
    .filter(({ move }) => {
      const key = `${move.token} ${move.text}`;
      return move.kind === "spelling" || (!seen.has(key) && seen.add(key));
    });
}

/** A hypothesis this many nats behind one that has done as much is dropped. */
const MARGIN = 5;

interface Candidate {
  readonly move: Pick<Move<unknown>, "kind" | "bank">;
  /** Higher is better. */
  readonly rank: number;
  /** Nats lost against the model's best tokens, up to the start of any mention that is being spelled. */
  readonly regret: number;
}

/**
 * Dynamic beam allocation (Post and Vilar, 2018). Hypotheses compete within banks of equal progress, so one that has
 * paid for a mention is not crowded out by those that put it off. `candidates` come best first, and so does the result.
 */
function allocate<T extends Candidate>(candidates: readonly T[], width: number): T[] {
  const ofKind = (kind: Move<unknown>["kind"]): T[] => candidates.filter(({ move }) => move.kind === kind);
  const words = ofKind("word");
  const withinMargin = (it: T): boolean =>
    !words.some((other) => bankOf(other) >= bankOf(it) && other.rank > it.rank + MARGIN);

  const banks = byBank(words.filter(withinMargin));
  const slots = width + Math.max(0, banks.length - 1);
  const turns = Array.from({ length: width }, (_, turn) => banks.flatMap((bank) => bank[turn] ?? []));
  const kept = turns.flat().slice(0, slots);

  // Ranks cannot compare two hypotheses at different points of a mention. How well it fitted where it began can.
  const spelling = byBank(ofKind("spelling").sort((a, b) => a.regret - b.regret));
  kept.push(...spelling.flatMap((bank) => bank.slice(0, spelling.length === 1 ? 2 : 1)).filter(withinMargin));

  // The best full stop always gets its turn, so that a natural ending is in hand before a limit is reached.
  const countAbove = (it: T): number =>
    words.filter((other) => bankOf(other) === bankOf(it) && other.rank > it.rank).length;
  const withinBeam = (it: T): boolean => countAbove(it) < width && withinMargin(it);
  kept.push(...ofKind("stop").filter((it, i) => i === 0 || (i < width && withinBeam(it))));
  kept.push(...ofKind("unsure").filter(withinBeam).slice(0, 2));
  return candidates.filter((it) => kept.includes(it));
}

function bankOf({ move }: Candidate): number {
  return move.bank ?? 0;
}

/** The furthest bank first. */
function byBank<T extends Candidate>(candidates: readonly T[]): T[][] {
  const banks = [...new Set(candidates.map(bankOf))].sort((a, b) => b - a);
  return banks.map((bank) => candidates.filter((it) => bankOf(it) === bank));
}
