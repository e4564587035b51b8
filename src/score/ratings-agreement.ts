import { meanOf } from "../core/mean.js";

/**
 * Krippendorff's alpha for ordered values: 1 is full agreement and 0 is chance. With two values it equals the nominal
 * alpha. Each unit lists what its raters gave. It is null where no unit has two raters, or all values are the same.
 */
export function ordinalAlpha(units: readonly (readonly number[])[]): number | null {
  const pairable = units.filter((values) => values.length > 1);
  const all = pairable.flat().sort((a, b) => a - b);
  // The ordinal distance of two values is the squared difference of their middle ranks.
  const ranks = new Map([...new Set(all)].map((value) => [value, (all.indexOf(value) + all.lastIndexOf(value)) / 2]));
  if (ranks.size < 2) return null;
  const disagreement = (values: readonly number[]): number => {
    const ranked = values.map((value) => ranks.get(value) ?? 0);
    const middle = meanOf(ranked);
    return (ranked.reduce((sum, rank) => sum + (rank - middle) ** 2, 0) * values.length) / (values.length - 1);
  };
  return 1 - pairable.reduce((sum, values) => sum + disagreement(values), 0) / disagreement(all);
}
