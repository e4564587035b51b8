import { Random } from "../core/random.js";
import { countWords, levelOf } from "../text/words.js";
import type { Example } from "./examples.js";

const STREAM = { shuffled: 1, balanced: 5 };

/** The example of a run's `visit`th visit, or nothing where it has nothing to teach at this `progress`. */
export type Order = (visit: number, progress: number) => Example | undefined;

/** Every example once an epoch, each epoch in an order of its own. */
export function shuffledOrder(examples: readonly Example[], seed: number): (visit: number) => Example {
  let current: { epoch: number; order: Example[] } | undefined;
  return (visit: number): Example => {
    const epoch = Math.floor(visit / examples.length);
    if (current?.epoch !== epoch)
      current = { epoch, order: new Random(seed, STREAM.shuffled, epoch).shuffled(examples) };
    return current.order[visit % examples.length];
  };
}

/** CLID's balanced baseline: a length level at random, and then one of its texts. */
export function balancedOrder(examples: readonly Example[], seed: number): Order {
  const levels: Example[][] = [];
  for (const example of examples) {
    for (const text of example.texts) {
      const level = levelOf(countWords(text));
      levels[level] ??= [];
      levels[level].push({ ...example, texts: [text] });
    }
  }
  const present = levels.filter(Boolean);
  return (visit: number): Example => {
    const random = new Random(seed, STREAM.balanced, visit);
    return random.pick(random.pick(present));
  };
}
