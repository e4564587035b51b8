/** All words are in lower case. */
export interface SceneObject {
  /** The lemma of the head noun: "court" in "two green tennis courts". */
  readonly name: string;
  /** The nouns before the head, in order: "tennis". */
  readonly compound: readonly string[];
  /** Adjectives and participles as written: "green", "parked". */
  readonly attributes: readonly string[];
  /** The lemmas of verbs that it does to nothing else: "smile". */
  readonly actions: readonly string[];
  readonly plural: boolean;
  readonly count?: number;
  /** The noun that measures it: "bunch" in "a bunch of bananas". */
  readonly quantity?: string;
}

/** It has a verb, a preposition or both. Possession is the verb "have". */
export interface Relation {
  /** An index into the graph's objects, as `object` is. */
  readonly subject: number;
  readonly verb?: string;
  readonly preposition?: string;
  readonly object: number;
}

export interface SceneGraph {
  /** In order of first mention. Two things with one name are two objects. */
  readonly objects: readonly SceneObject[];
  readonly relations: readonly Relation[];
}

export type Tuple =
  | readonly [object: string]
  | readonly [object: string, attribute: string]
  | readonly [subject: string, predicate: string, object: string];

export function predicateOf({ verb, preposition }: Relation): string {
  return [verb, preposition].filter(Boolean).join(" ");
}

/** The graph's distinct propositions. As in SPICE, an object is its head noun, and its compound is made attributes. */
export function tuplesOf({ objects, relations }: SceneGraph): Tuple[] {
  const tuples: Tuple[] = [];
  for (const { name, compound, attributes, actions, count, quantity } of objects) {
    tuples.push([name]);
    for (const word of [...compound, ...attributes, ...actions, count]) {
      if (word !== undefined) tuples.push([name, String(word)]);
    }
    if (quantity) tuples.push([quantity], [quantity, "of", name]);
  }
  for (const relation of relations) {
    tuples.push([objects[relation.subject].name, predicateOf(relation), objects[relation.object].name]);
  }
  return [...new Map(tuples.map((tuple) => [tuple.join("\t"), tuple])).values()];
}
