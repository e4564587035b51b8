import type { Random } from "../core/random.js";
import type { Tensors } from "../tensor/adamw.js";
import type { Example } from "./examples.js";

/** A loss in nats, summed over `tokens`. */
export interface Loss {
  readonly total: number;
  readonly tokens: number;
}

/** A network that the training loop can teach. */
export interface Learner {
  /** The loop changes these in place. */
  readonly parameters: Tensors;
  /** How many times the common learning rate a parameter takes. */
  rateFactor(name: string): number;
  /** Does the work that only an example's first visit needs. */
  prepare(example: Example): Promise<void>;
  loss(example: Example, random: Random): Promise<Loss>;
  /** The loss, and the gradient of its total. */
  gradients(example: Example, random: Random): Promise<Loss & { gradients: Tensors }>;
  caption(example: Example): Promise<string>;
  close(): Promise<void>;
}
