import { z } from "zod";
import { REGION } from "../../networks/transformer.js";
import type { Values } from "../../tensor/tensor.js";
import type { Box } from "../boxes.js";
import { GRID_REGIONS, gridOf } from "../compact/tower.js";

const count = (most: number): z.ZodInt => z.int().min(1).max(most);

export const LABERT_DESIGN = z
  .object({
    width: count(1024),
    heads: count(64),
    hidden: count(8192),
    layers: count(24),
    /** The tower's own rows, which are the whole image and a 4 × 4 grid, or a 10 × 10 grid. */
    regions: z.literal([GRID_REGIONS, 100]),
    bert: z.boolean().optional(),
    /** It has also learned to read from left to right. */
    leftToRight: z.boolean().optional(),
  })
  .refine(({ width, heads }) => width % heads === 0);

export type LabertDesign = z.infer<typeof LABERT_DESIGN>;

export const LABERT_SIZES: Readonly<Record<string, LabertDesign>> = {
  tiny: { width: 128, heads: 4, hidden: 256, layers: 2, regions: GRID_REGIONS },
  small: { width: 256, heads: 4, hidden: 768, layers: 4, regions: GRID_REGIONS },
  paper: { width: 768, heads: 12, hidden: 3072, layers: 12, regions: 100 },
};

/** What to ask the tower for, beyond its own rows. */
export function boxesOf({ regions }: LabertDesign): Box[] {
  return regions === GRID_REGIONS ? [] : gridOf(Math.sqrt(regions));
}

/** The rows of the tower's features that are in the stream. Boxes come last. */
export function streamRegions({ data }: Values, { regions }: LabertDesign): Float32Array {
  return data.subarray(-regions * REGION);
}
