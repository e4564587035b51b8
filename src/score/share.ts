import { type Measured, pooled } from "./metric.js";

/** `undefined` for a caption that the score does not apply to. */
export type Share = readonly [part: number, whole: number] | undefined;

/** The summed parts over the summed wholes. It is NaN where it applies to no caption. */
export function shareOf(shares: readonly Share[]): Measured {
  const counts = new Float64Array(shares.length * 3);
  shares.forEach((share, at) => {
    if (share) counts.set([...share, 1], at * 3);
  });
  return pooled(counts, 3, ([part, whole, applies]) => (applies === 0 ? Number.NaN : part / (whole || 1)));
}
