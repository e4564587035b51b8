import type { Box } from "../../models/tower.js";
import { areaOf, centreOf, gapOf, heightOf, shareIn, widthOf } from "./boxes.js";
import type { Thing } from "./things.js";

type Rule = (subject: Box, object: Box) => boolean;

const touches: Rule = (a, b) => gapOf(a, b) <= 0.01;
const inLine: Rule = (a, b) => a[0] < b[2] && b[0] < a[2];
const higher: Rule = (a, b) => centreOf(a)[1] < centreOf(b)[1];
const within: Rule = (a, b) => shareIn(a, b) >= 0.8;
const over: Rule = (a, b) => Math.abs(centreOf(a)[0] - centreOf(b)[0]) <= Math.max(widthOf(a), widthOf(b)) / 2;
/** Of two things on the ground, the nearer one ends lower in the image. */
const nearer: Rule = (a, b) => inLine(a, b) && touches(a, b) && a[3] >= b[3] - 0.02;

/** Close, neither inside the other, and about as far from the camera. */
const beside: Rule = (a, b) =>
  gapOf(a, b) <= Math.min(widthOf(a), widthOf(b)) / 2 &&
  Math.max(shareIn(a, b), shareIn(b, a)) < 0.7 &&
  Math.abs(a[3] - b[3]) <= Math.max(heightOf(a), heightOf(b)) / 2;

/** What boxes must be like for a family of predicates. A family that has no rule needs them to touch. */
const RULES: Readonly<Record<string, Rule>> = {
  on: (a, b) => touches(a, b) && over(a, b) && (within(a, b) || higher(a, b)),
  in: (a, b) => shareIn(a, b) >= 0.6,
  "next to": beside,
  "in front of": nearer,
  behind: (a, b) => nearer(b, a),
  under: (a, b) => over(a, b) && higher(b, a) && gapOf(a, b) <= 0.1,
  above: (a, b) => over(a, b) && a[3] <= centreOf(b)[1],
  holding: (a, b) => touches(a, b) && areaOf(b) <= 3 * areaOf(a),
  wearing: (a, b) => within(b, a),
  flying: (a, b) => higher(b, a),
  hitting: (a, b) => gapOf(a, b) <= heightOf(a) / 2,
};

/** Two people do not hold one racket. */
const UNSHARED = new Set(["holding", "wearing", "hitting"]);
/** What is said of a group must be true of this share of it. */
const MOST = 0.75;

/** Whether the boxes of two things allow a predicate of this family between them. */
export function fits(family: string, subject: Thing, object: Thing): boolean {
  if (UNSHARED.has(family) && subject.boxes.length > object.boxes.length) return false;
  const rule = RULES[family] ?? touches;
  const subjects = subject.boxes.filter((a) => object.boxes.some((b) => rule(a, b)));
  const objects = object.boxes.filter((b) => subject.boxes.some((a) => rule(a, b)));
  return subjects.length >= MOST * subject.boxes.length && objects.length >= MOST * object.boxes.length;
}
