import { RELATIONS, type Relation, relationsOf } from "./discourse.js";
import type { Pair } from "./join.js";
import { type Measured, meanOf } from "./metric.js";
import type { ScoreName } from "./names.js";

/** The share of captions that have each discourse relation. */
export function relationShares(pairs: readonly Pair[]): Partial<Record<ScoreName, Measured>> {
  const found = pairs.map(({ candidate }) => relationsOf(candidate.text));
  const shares = RELATIONS.map((relation) => [
    `${relation}Share`,
    meanOf(Float64Array.from(found, (relations) => Number(relations.includes(relation)))),
  ]);
  return Object.fromEntries(shares);
}

export function relationCounts(measures: ReadonlyMap<ScoreName, Measured>): Record<Relation, number> | undefined {
  if (!measures.has("visibleShare")) return undefined;
  const counts = RELATIONS.map((relation) => [
    relation,
    measures.get(`${relation}Share`)?.perImage.reduce((count, has) => count + has, 0),
  ]);
  return Object.fromEntries(counts);
}

/** A difference in a relation's share, as a part of the baseline's share. Other scores have no such change. */
export function relationChange(name: ScoreName, difference: number, baseline: Measured): number | undefined {
  if (!RELATIONS.some((relation) => name === `${relation}Share`)) return undefined;
  const share = baseline.corpus();
  return share > 0 ? difference / share : undefined;
}
