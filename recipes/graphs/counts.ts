import { type Counts, countKey } from "../../src/graphs/generation/weights.js";
import type { Facts, Mention } from "./facts.js";

const kindsOf = ({ category, setting }: Mention): string[] => [category, setting].filter((kind) => kind !== undefined);

/** How often each attribute is said of a kind, and each predicate of a pair of kinds. */
export function countFacts(facts: readonly Facts[]): Counts {
  const counts: Counts = {};
  const count = (key: string, label: string): void => {
    counts[key] ??= {};
    counts[key][label] = (counts[key][label] ?? 0) + 1;
  };
  for (const { mentions, relations } of facts) {
    for (const mention of mentions) {
      for (const kind of kindsOf(mention)) {
        if (mention.colour) count(countKey("colour", kind), mention.colour);
        for (const trait of mention.traits) count(countKey("trait", kind), trait);
      }
    }
    for (const { subject, predicate, object } of relations) {
      for (const from of kindsOf(subject)) {
        for (const to of kindsOf(object)) count(countKey("relation", from, to), predicate);
      }
    }
  }
  // What was said once is as often a slip of the parser as a fact.
  return Object.fromEntries(
    Object.entries(counts).filter(([, said]) => Object.values(said).reduce((a, b) => a + b) > 1),
  );
}
