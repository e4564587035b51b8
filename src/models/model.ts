import type { Planner } from "../decode/plan.js";
import type { Request } from "../decode/request.js";
import type { Scorer } from "../decode/scorer.js";
import type { Values } from "../tensor/tensor.js";
import type { Tokenizer } from "../text/tokenizer.js";
import type { Tower } from "./tower.js";

/** What a model made of one image. It serves any number of requests. */
export interface Encoding {
  scorer(request: Request): Scorer;
  /** Nothing where the model cannot predict a skeleton. */
  planner(request: Request): Planner | undefined;
}

/** What every model family gives `Captioner`. */
export interface Model {
  readonly name: string;
  /** Whether it can predict a skeleton. */
  readonly plans: boolean;
  readonly tower: Tower;
  readonly tokenizer: Tokenizer;
  encode(features: Values): Promise<Encoding>;
  close(): Promise<void>;
}
