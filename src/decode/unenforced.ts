import type { Tokenizer } from "../text/tokenizer.js";
import type { Guide, Move } from "./guide.js";
import type { Ranking } from "./ranking.js";
import { prefixTokens } from "./steps.js";

/** Enough for the longest caption that can be asked for. */
export const TOKEN_CAP = 320;

interface State {
  readonly bytes: Uint8Array;
  readonly tokens: number;
}

/** Lets the model write whatever it likes, up to a cap. */
export class UnenforcedGuide implements Guide<State> {
  readonly start: State;
  readonly #tokenizer: Tokenizer;

  constructor(tokenizer: Tokenizer, prefix: string) {
    this.#tokenizer = tokenizer;
    const pieces = prefixTokens(tokenizer, prefix).map((token) => tokenizer.pieces[token]);
    this.start = { bytes: Buffer.concat(pieces), tokens: 0 };
  }

  moves(state: State, ranking: Ranking, width: number, drawn?: number): Move<State>[] {
    if (state.tokens >= TOKEN_CAP) return [this.lastResort(state)];
    const tokens = new Set(drawn === undefined ? [] : [drawn]);
    for (const token of ranking) {
      if (tokens.size >= width) break;
      tokens.add(token);
    }
    return [...tokens].map((token) => this.#move(state, token));
  }

  prove(state: State): State {
    return state;
  }

  lastResort(state: State): Move<State> {
    return this.#move(state, this.#tokenizer.end);
  }

  #move(state: State, token: number): Move<State> {
    const bytes = Buffer.concat([state.bytes, this.#tokenizer.pieces[token] ?? new Uint8Array()]);
    const text = new TextDecoder().decode(bytes, { stream: true }).replace(/^ /, "");
    const next = { bytes, tokens: state.tokens + 1 };
    if (token === this.#tokenizer.end) return { token, state: next, text: text.trimEnd(), kind: "end" };
    return { token, state: next, text, kind: "word" };
  }
}
