import type { Edge } from "../graph.js";
import { fits } from "./geometry.js";
import { chancesOf, indexOfLargest } from "./network.js";
import { isBoxed, type Thing, wearerOf } from "./things.js";
import type { View } from "./view.js";
import { FAMILIES, PREDICATES } from "./vocabulary.js";
import { countKey, type Weights } from "./weights.js";

/** The chance that someone states the relation. Boxes that fit are evidence too, and a setting has none. */
const STATED = { boxed: 0.04, setting: 0.2 };
/** The family's share of all that is said of the pair. */
const SURE = 0.55;
/** The share of its family that "riding" needs to be said in place of "on". */
const SPECIFIC = 0.5;
/** A family must have been said of the two kinds this often. */
const ATTESTED = 3;
/** Boxes cannot tell which of two such relations is the true one, so only the likelier is kept. */
const ONE_OBJECT = new Set(["on", "in", "at", "holding"]);
const ONE_SUBJECT = new Set(["holding", "wearing"]);

export interface Guess {
  /** The most general predicate of the family. */
  readonly family: string;
  readonly predicate: string;
  /** The chance that someone states a predicate of the family. */
  readonly stated: number;
  /** The same, given that they relate the two things at all. */
  readonly share: number;
}

export function guessRelation({ networks }: Weights, view: View, subject: Thing, object: Thing): Guess {
  const chances = chancesOf(networks.relation, view.relation(subject, object));
  const byFamily = FAMILIES.map((family) => family.map((predicate) => chances[PREDICATES.indexOf(predicate)]));
  const totals = byFamily.map((members) => members.reduce((a, b) => a + b));
  const best = indexOfLargest(totals);
  const specific = byFamily[best].findIndex((chance) => chance >= SPECIFIC * totals[best]);
  return {
    family: FAMILIES[best][0],
    predicate: FAMILIES[best][Math.max(0, specific)],
    stated: totals[best],
    share: totals[best] / totals.reduce((a, b) => a + b),
  };
}

/** The families that people use between two things of these kinds. Clothes are only ever worn. */
export function familiesBetween(counts: Weights["counts"], subject: Thing, object: Thing): string[] {
  const said = counts[countKey("relation", subject.kind, object.kind)];
  if (!said || subject === object || subject.role === "worn" || object.role === "worn") return [];
  const isAttested = (family: readonly string[]): boolean =>
    family.reduce((total, predicate) => total + (said[predicate] ?? 0), 0) >= ATTESTED;
  return FAMILIES.filter(isAttested).map(([general]) => general);
}

function confidentGuess(weights: Weights, view: View, subject: Thing, object: Thing): Guess | undefined {
  const boxed = isBoxed(subject) && isBoxed(object);
  // What is said of a category is about its main member, so only boxes can vouch for the others.
  if (!boxed && (subject.role === "minor" || object.role === "minor")) return undefined;
  const possible = familiesBetween(weights.counts, subject, object).filter(
    (family) => !boxed || fits(family, subject, object),
  );
  if (possible.length === 0) return undefined;
  const guess = guessRelation(weights, view, subject, object);
  const least = boxed ? STATED.boxed : STATED.setting;
  return possible.includes(guess.family) && guess.share >= SURE && guess.stated >= least ? guess : undefined;
}

/** The confident relations, with one at most between any two things. */
export function edgesOf(weights: Weights, view: View, things: readonly Thing[]): Edge[] {
  const guesses = things
    .flatMap((from, subject) =>
      things.flatMap((to, object) => {
        const guess = confidentGuess(weights, view, from, to);
        return guess ? [{ ...guess, subject, object }] : [];
      }),
    )
    .sort((a, b) => b.stated - a.stated);
  const taken = new Set<string>();
  const edges: Edge[] = [];
  for (const { family, predicate, subject, object } of guesses) {
    const claims = [`${Math.min(subject, object)} and ${Math.max(subject, object)}`];
    // A surfer is on a board and on a wave, so a box and a setting do not compete.
    if (ONE_OBJECT.has(family)) claims.push(`${subject} ${family} ${isBoxed(things[object]) ? "box" : "setting"}`);
    if (ONE_SUBJECT.has(family)) claims.push(`held ${object}`);
    if (claims.some((claim) => taken.has(claim))) continue;
    for (const claim of claims) taken.add(claim);
    edges.push({ subject, predicate, object });
  }
  const wearer = wearerOf(things);
  things.forEach(({ role }, object) => {
    if (wearer && role === "worn") edges.push({ subject: things.indexOf(wearer), predicate: "wearing", object });
  });
  return edges;
}
