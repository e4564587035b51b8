import type { Move } from "./guide.js";

/** A hypothesis this many nats behind one that has done as much is dropped. */
const MARGIN = 5;

export interface Contender {
  readonly move: Pick<Move<unknown>, "kind" | "bank">;
  /** Higher is better. */
  readonly rank: number;
  /** Nats lost against the model's best tokens, up to the start of any mention that is being spelled. */
  readonly regret: number;
}

/**
 * Dynamic beam allocation (Post and Vilar, 2018). Hypotheses compete within banks of equal progress, so one that has
 * paid for a mention is not crowded out by those that put it off. `contenders` come best first, and so does the result.
 */
export function allocate<T extends Contender>(contenders: readonly T[], width: number): T[] {
  const ofKind = (kind: Move<unknown>["kind"]): T[] => contenders.filter(({ move }) => move.kind === kind);
  const words = ofKind("word");
  const inTouch = (it: T): boolean =>
    !words.some((rival) => bankOf(rival) >= bankOf(it) && rival.rank > it.rank + MARGIN);

  const banks = byBank(words.filter(inTouch));
  const slots = width + Math.max(0, banks.length - 1);
  const turns = Array.from({ length: width }, (_, turn) => banks.flatMap((bank) => bank[turn] ?? []));
  const kept = turns.flat().slice(0, slots);

  // Ranks cannot compare two hypotheses at different points of a mention. How well it fitted where it began can.
  const spelling = byBank(ofKind("spelling").sort((a, b) => a.regret - b.regret));
  kept.push(...spelling.flatMap((bank) => bank.slice(0, spelling.length === 1 ? 2 : 1)).filter(inTouch));

  // The best full stop always gets its turn, so that a natural ending is in hand before a limit is reached.
  const rivals = (it: T): number =>
    words.filter((rival) => bankOf(rival) === bankOf(it) && rival.rank > it.rank).length;
  const inFront = (it: T): boolean => rivals(it) < width && inTouch(it);
  kept.push(...ofKind("stop").filter((it, i) => i === 0 || (i < width && inFront(it))));
  kept.push(...ofKind("unsure").filter(inFront).slice(0, 2));
  return contenders.filter((it) => kept.includes(it));
}

function bankOf({ move }: Contender): number {
  return move.bank ?? 0;
}

/** The furthest bank first. */
function byBank<T extends Contender>(contenders: readonly T[]): T[][] {
  const banks = [...new Set(contenders.map(bankOf))].sort((a, b) => b - a);
  return banks.map((bank) => contenders.filter((it) => bankOf(it) === bank));
}
