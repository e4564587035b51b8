/** One more token on a hypothesis. */
export interface Step {
  /** The hypothesis that grows: its row in the previous call's result (0 after `start`). */
  readonly parent: number;
  readonly token: number;
  /** The caption so far, this token included, without leading space. An unfinished character is left out. */
  readonly text: string;
}

/** A model's side of left-to-right search, for one image and one request. Rows hold a log-probability per token. */
export interface Scorer {
  /** Begins, or begins again, and reads the `given` opening (often empty) in one pass. Returns the next token's row. */
  start(given: readonly Omit<Step, "parent">[]): Promise<Float32Array>;
  /** Returns a row per step. Hypotheses that no step names are dropped. */
  advance(steps: readonly Step[]): Promise<Float32Array[]>;
}
