import { meanOf } from "../../src/core/mean.js";
import { RELATIONS } from "../../src/score/discourse.js";
import type { Example } from "./clue.js";

type Figures = Record<"share" | "precision" | "recall" | "f1" | "accuracy", number>;

/** Whether the example at `index` is said to have the relation at `at`. */
type Answer = (index: number, at: number) => boolean;

export function shareOfRelation(examples: readonly Example[], at: number): number {
  return meanOf(examples.map(({ labels }) => labels[at]));
}

/** By relation, then their plain mean, and their mean weighted by each relation's true share. */
function figuresOf(examples: readonly Example[], answer: Answer): Record<string, Figures> {
  const rows = RELATIONS.map((_, at): Figures => {
    const share = shareOfRelation(examples, at);
    const said = meanOf(examples.map((_, index) => Number(answer(index, at))));
    const right = meanOf(examples.map(({ labels }, index) => (answer(index, at) ? labels[at] : 0)));
    const f1 = (2 * right) / (said + share);
    return { share, precision: right / (said || 1), recall: right / share, f1, accuracy: 1 - said - share + 2 * right };
  });
  const averaged = (weight: (row: Figures) => number): Figures => {
    const names = Object.keys(rows[0]) as (keyof Figures)[];
    const total = meanOf(rows.map(weight));
    const means = names.map((name) => [name, meanOf(rows.map((row) => weight(row) * row[name])) / total]);
    return Object.fromEntries(means);
  };
  return {
    ...Object.fromEntries(RELATIONS.map((relation, at) => [relation, rows[at]])),
    macro: averaged(() => 1),
    weighted: averaged(({ share }) => share),
  };
}

export function rounded(value: unknown, digits: number): string {
  return JSON.stringify(value, (_, part) => (typeof part === "number" ? Number(part.toFixed(digits)) : part));
}

export function printFigures(title: string, examples: readonly Example[], answer: Answer): void {
  console.log(`${title}, on ${examples.length} captions`);
  console.table(JSON.parse(rounded(figuresOf(examples, answer), 3)));
}
