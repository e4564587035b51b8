// From sentences and the options chosen so far to the pointer network's inputs. Training and search share it.
import { type Bag, DISTANCES, POINTER_SIZE, REACH, RELATIONS } from "../../networks/pointer.js";
import { T5_SMALL } from "../../networks/t5.js";
import type { Feeds } from "../../tensor/runtime.js";
import type { Values } from "../../tensor/tensor.js";
import { HIDDEN } from "../token-tree.js";
import type { Option, Sentence } from "./lexicon.js";

export interface Translation {
  readonly sentence: Sentence;
  /** T5's features of its words. */
  readonly english: Values;
  /** The network takes one step before each, and one after them all. */
  readonly chosen: readonly Option[];
}

/** The rows of the table of features that each row of a bag adds up. */
export type BagRows = Record<Bag, (readonly number[] | undefined)[]>;

interface Step {
  readonly features: readonly string[];
  /** The slot that was last written from, and the first that is still needed. */
  readonly last: number;
  readonly next: number;
  /** Each slot's relations. */
  readonly relations: readonly (readonly number[])[];
}

const within = (value: number, most: number): number => Math.max(-most, Math.min(most, value)) + most;
const [RANKS, GAPS] = [2 * DISTANCES, 2 * DISTANCES + 6];

export function stepsOf({ sentence: { slots }, chosen }: Omit<Translation, "english">): Step[] {
  const done = new Set<number>();
  let [last, noun] = [0, ""];
  return [undefined, ...chosen].map((option) => {
    if (option?.slot) done.add(option.slot);
    last = option?.slot || last;
    if (option?.gender) noun = `${option.gender} ${option.form.split(" ")[0].slice(-1)}`;
    let waiting = 0;
    const ranks = slots.map(({ needed }, slot) => (needed && !done.has(slot) ? waiting++ : waiting));
    const relations = slots.map(({ needed }, slot) =>
      slot === 0
        ? [RELATIONS - 1]
        : [
            within(slot - last, REACH) + (done.has(slot) ? DISTANCES : 0),
            RANKS + (needed && !done.has(slot) ? Math.min(ranks[slot], 4) : 5),
            GAPS + within(ranks[slot] - ranks[last], 3),
          ],
    );
    const written = option?.features.filter((name) => /^(is|gender|shape|starts|ends|free|copy) /.test(name));
    const features = [...(written ?? ["start"]), `waiting ${Math.min(waiting, 5)}`, `after ${noun}`];
    const next = slots.findIndex(({ needed }, slot) => needed && !done.has(slot));
    return { features, last, next: Math.max(0, next), relations };
  });
}

function zeros(...shape: number[]): Values {
  return { data: new Float32Array(shape.reduce((count, size) => count * size)), shape };
}

function apart(length: number): Values {
  const values = zeros(1, length, length, DISTANCES);
  for (let at = 0; at < length ** 2; at++)
    values.data[at * DISTANCES + within((at % length) - Math.floor(at / length), REACH)] = 1;
  return values;
}

/** The sums are made here, because the runtime's scatter, which their gradient needs, is many times slower. */
function sums(rows: BagRows[Bag], table: Float32Array): Values {
  const { width } = POINTER_SIZE;
  const { data, shape } = zeros(rows.length, width);
  for (const [row, ids = []] of rows.entries()) {
    const to = row * width;
    for (const id of ids) for (let i = 0, from = id * width; i < width; i++) data[to + i] += table[from + i];
  }
  return { data, shape };
}

/** Pads a batch. `ids` numbers the rows of `table`, and a feature that it lacks counts for nothing. */
export function feedsOf(
  batch: readonly Translation[],
  ids: Pick<ReadonlyMap<string, number>, "get">,
  table: Values,
): { feeds: Feeds; rows: BagRows; steps: number } {
  const most = (count: (each: Translation) => number): number => Math.max(...batch.map(count));
  const size = batch.length;
  const slots = most(({ sentence }) => sentence.slots.length);
  const options = most(({ sentence }) => sentence.options.length);
  const steps = most(({ chosen }) => chosen.length + 1);
  const dense = {
    english: zeros(size * slots, T5_SMALL.width),
    relations: zeros(size, steps, slots, RELATIONS),
    slotOf: zeros(size, options, slots),
    slotMask: zeros(size, 1, 1, slots),
    optionMask: zeros(size, 1, options),
    stepMask: zeros(size, 1, steps, steps),
  };
  const [last, next] = [0, 0].map(() => ({ data: new Int32Array(size * steps), shape: [size * steps] }));
  const rows: BagRows = {
    slotBags: Array(size * slots),
    stepBags: Array(size * steps),
    optionBags: Array(size * options),
  };
  const idsOf = (features: readonly string[]): number[] =>
    features.map((name) => ids.get(name)).filter((id) => id !== undefined);

  for (const [index, translation] of batch.entries()) {
    const { sentence, english } = translation;
    dense.english.data.set(english.data, (index * slots + 1) * T5_SMALL.width);
    dense.slotMask.data.fill(HIDDEN, index * slots + sentence.slots.length, (index + 1) * slots);
    dense.optionMask.data.fill(HIDDEN, index * options + sentence.options.length, (index + 1) * options);
    for (const [at, { features }] of sentence.slots.entries()) rows.slotBags[index * slots + at] = idsOf(features);
    for (const [at, { slot, features }] of sentence.options.entries()) {
      rows.optionBags[index * options + at] = idsOf(features);
      dense.slotOf.data[(index * options + at) * slots + slot] = 1;
    }
    for (const [at, step] of stepsOf(translation).entries()) {
      const row = index * steps + at;
      rows.stepBags[row] = idsOf(step.features);
      [last.data[row], next.data[row]] = [index * slots + step.last, index * slots + step.next];
      dense.stepMask.data.fill(HIDDEN, row * steps + at + 1, (row + 1) * steps);
      for (const [slot, kinds] of step.relations.entries())
        for (const kind of kinds) dense.relations.data[(row * slots + slot) * RELATIONS + kind] = 1;
    }
  }
  const bags = Object.fromEntries(Object.entries(rows).map(([name, each]) => [name, sums(each, table.data)]));
  return { feeds: { ...dense, ...bags, last, next, slotsApart: apart(slots), stepsApart: apart(steps) }, rows, steps };
}
