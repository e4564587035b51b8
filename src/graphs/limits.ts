import { CutlineError } from "../core/errors.js";

// Merging and exploring take time by the square of a graph's size. People's graphs have tens of objects.
const MAX_OBJECTS = 2000;
const MAX_FACTS = 20_000;

/** A fault of one image, whose message does not name it. */
export class OversizedGraph extends CutlineError {}

/** `facts` are relations and attributes. */
export function checkSize(objects: number, facts: number): void {
  const refuse = (count: number, what: string, most: number): never => {
    throw new OversizedGraph("invalid_data", `its graph has ${count} ${what}, and the limit is ${most}`);
  };
  if (objects > MAX_OBJECTS) refuse(objects, "objects", MAX_OBJECTS);
  if (facts > MAX_FACTS) refuse(facts, "relations and attributes", MAX_FACTS);
}
