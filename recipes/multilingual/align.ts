// The Spanish and Italian files list a photo's captions in another order than the English one, and keep no caption id.

/** A photo's English captions, and translations of some or all of its captions. */
export interface Bag {
  readonly english: readonly string[];
  readonly foreign: readonly string[];
}

/** Indexes into a bag's captions. */
export type Pair = readonly [english: number, foreign: number];

/** The most frequent stems of a language. The rest tell too little to be worth a row of the table. */
const STEMS = 2000;
const ROUNDS = 2;
/** A pair needs this likeness, and to lead any other pairing of its captions by the margin. */
const LEAST = 0.3;
const MARGIN = 0.04;

/** [bag][caption][stem] */
function numbered(bags: readonly (readonly string[])[]): number[][][] {
  const stems = bags.map((captions) =>
    captions.map((caption) => [
      ...new Set(
        caption
          .toLowerCase()
          .match(/\p{L}+/gu)
          ?.map((word) => word.slice(0, 6)),
      ),
    ]),
  );
  const counts = new Map<string, number>();
  for (const stem of stems.flat(2)) counts.set(stem, (counts.get(stem) ?? 0) + 1);
  const ids = new Map(
    [...counts]
      .sort((a, b) => b[1] - a[1])
      .slice(0, STEMS)
      .map(([stem], id) => [stem, id]),
  );
  return stems.map((captions) =>
    captions.map((caption) => caption.map((stem) => ids.get(stem) ?? -1).filter((id) => id >= 0)),
  );
}

/** Dice's coefficient of each English stem with each foreign one. [STEMS * STEMS] */
function dictionary(samples: readonly (readonly [number[], number[]])[]): Float32Array {
  const both = new Float32Array(STEMS * STEMS);
  const [left, right] = [new Float32Array(STEMS), new Float32Array(STEMS)];
  for (const [english, foreign] of samples) {
    for (const f of foreign) right[f]++;
    for (const e of english) {
      left[e]++;
      for (const f of foreign) both[e * STEMS + f]++;
    }
  }
  for (let e = 0; e < STEMS; e++) for (let f = 0; f < STEMS; f++) both[e * STEMS + f] *= 2 / (left[e] + right[f] + 1);
  return both;
}

const best = new Float32Array(STEMS);

/** How well each word is answered on the other side, as the mean of the side that fares worse. From 0 to 1. */
function likeness(english: readonly number[], foreign: readonly number[], dice: Float32Array): number {
  best.fill(0, 0, foreign.length);
  let [forward, backward] = [0, 0];
  for (const e of english) {
    let most = 0;
    for (let at = 0; at < foreign.length; at++) {
      const value = dice[e * STEMS + foreign[at]];
      if (value > most) most = value;
      if (value > best[at]) best[at] = value;
    }
    forward += most;
  }
  for (let at = 0; at < foreign.length; at++) backward += best[at];
  return Math.min(forward / english.length, backward / foreign.length) || 0;
}

/** The best pair first, and then the best among the captions that are left. */
function paired(english: readonly number[][], foreign: readonly number[][], dice: Float32Array): Pair[] {
  let open = english.flatMap((left, e) => foreign.map((right, f) => ({ e, f, score: likeness(left, right, dice) })));
  open.sort((a, b) => b.score - a.score);
  const pairs: Pair[] = [];
  while (open.length > 0 && open[0].score >= LEAST) {
    const [{ e, f, score }, ...others] = open;
    const rival = others.find((other) => other.e === e || other.f === f);
    if (score - (rival?.score ?? 0) >= MARGIN) pairs.push([e, f]);
    open = others.filter((other) => other.e !== e && other.f !== f);
  }
  return pairs.sort((a, b) => a[0] - b[0]);
}

/**
 * Which caption translates which in each bag, leaving out the doubtful. A dictionary is learnt from the words that share
 * a photo, and then again from the pairs that it finds.
 */
export function align(bags: readonly Bag[]): Pair[][] {
  const english = numbered(bags.map((bag) => bag.english));
  const foreign = numbered(bags.map((bag) => bag.foreign));
  let samples = bags.map((_, at): [number[], number[]] => [
    [...new Set(english[at].flat())],
    [...new Set(foreign[at].flat())],
  ]);
  let pairs: Pair[][] = [];
  for (let round = 0; round < ROUNDS; round++) {
    const dice = dictionary(samples);
    pairs = bags.map((_, at) => paired(english[at], foreign[at], dice));
    samples = pairs.flatMap((found, at) =>
      found.map(([e, f]): [number[], number[]] => [english[at][e], foreign[at][f]]),
    );
  }
  return pairs;
}
