import { CutlineError } from "../core/errors.js";
import type { Tuple } from "../text/scene/graph.js";

/**
 * Reads FACTUAL's notation (Li et al. 2023): `( cat, lie on, bed ), ( cat, is, black ), ( lamp )`. An "is" fact becomes
 * a pair of object and attribute. Names stay as written, with their plurals and any ":1" that tells namesakes apart.
 */
export function factualTuples(notation: string): Tuple[] {
  const fact = /\(([^()]*)\)/g;
  const refuse = (found: string): never => {
    throw new CutlineError(
      "invalid_data",
      `Expected facts such as "( cat, on, bed )", but got "${found.slice(0, 80)}"`,
    );
  };
  if (/[^\s,]/.test(notation.replace(fact, ""))) refuse(notation);
  return [...notation.matchAll(fact)].map(([whole, inside]): Tuple => {
    const parts = inside.split(",").map((part) => part.trim());
    if (parts.includes("")) refuse(whole);
    const [subject, object] = [parts[0], parts[parts.length - 1]];
    if (parts.length === 1) return [subject];
    const predicate = parts.slice(1, -1).join(" ");
    return predicate === "is" || predicate === "" ? [subject, object] : [subject, predicate, object];
  });
}
