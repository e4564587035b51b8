import { basename } from "node:path";
import { poolRegions, SIGLIP_BASE, siglip } from "../../networks/siglip.js";
import { frozenWeights } from "../../networks/weights.js";
import type { Kernel } from "../../tensor/frozen.js";
import { Safetensors } from "../../tensor/safetensors.js";
import { concat } from "../../tensor/shaping.js";
import { input, type Values } from "../../tensor/tensor.js";
import type { Box } from "../boxes.js";
import { arithmeticOf, compileFrozen, type EngineOptions, precisionOf } from "../engine.js";
import type { Excerpt } from "../hub/cache.js";
import { fetchPinned, type PinnedRepo } from "../hub/files.js";
import { centred, type Tower } from "../tower.js";

/** The publisher's file without the text tower, which lies between the header and the vision tower. */
const VISION: Excerpt = {
  name: "vision-tower.bin",
  sha256: "7a3f735ec6fbcd13e8692385668ca17ef1c64852245c14b629e357adb95e598a",
  gap: { start: 8 + 48_432, length: 441_086_984 },
};

export const SIGLIP: PinnedRepo = {
  repo: "google/siglip-base-patch16-224",
  revision: "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed",
  files: {
    "model.safetensors": {
      sha256: "2c63cb7d1f2e95ba501893cbb8faeb4ea9a3af295498d35097126228659c2af8",
      size: 812_672_320,
      excerpt: VISION,
    },
  },
};

/** The side of the square of pixels that the tower was trained on. */
export const TOWER_SIZE = 224;
/** The sides that a model may see images at. The smaller takes half the time, and below it the features fall apart. */
export const IMAGE_SIZES = [TOWER_SIZE, 160] as const;
export type ImageSize = (typeof IMAGE_SIZES)[number];

export interface TowerOptions extends EngineOptions {
  readonly imageSize?: ImageSize;
}

/** Names the way from an image file to features. A model folder records it, so a change needs a new name. */
export function towerVariant(imageSize: ImageSize = TOWER_SIZE): string {
  return `pooled-regions-${imageSize}`;
}

const GRID = 4;
/** The whole image, and the cells. */
export const GRID_REGIONS = 1 + GRID * GRID;
/** A patch outside a box keeps this much weight, so that a box of no area still has features. */
const OUTSIDE = 1e-20;

/** The cells of a square grid, row by row. */
export function gridOf(side: number): Box[] {
  return Array.from({ length: side * side }, (_, cell): Box => {
    const [column, row] = [cell % side, Math.floor(cell / side)];
    return [column / side, row / side, (column + 1) / side, (row + 1) / side];
  });
}

const CELLS = gridOf(GRID);

/** The log of the share of each patch that lies in the box, with `side` patches along a side. */
function maskOf([left, top, right, bottom]: Box, side: number): number[] {
  const inside = (at: number, from: number, to: number): number =>
    Math.max(0, Math.min(at + 1, to * side) - Math.max(at, from * side));
  return Array.from({ length: side * side }, (_, patch) =>
    Math.log(OUTSIDE + inside(patch % side, left, right) * inside(Math.floor(patch / side), top, bottom)),
  );
}

function geometryOf(box: Box): number[] {
  return [...box, (box[2] - box[0]) * (box[3] - box[1])];
}

export function towerId(options: TowerOptions): string {
  return `${SIGLIP.revision}-${towerVariant(options.imageSize)}-${arithmeticOf(options)}`;
}

/**
 * SigLIP's vision tower. Its features have a row for the whole image, for each cell of a 4 × 4 grid, and for each box
 * that is given. A row is the region's embedding, then its corners and its area.
 */
export async function loadTower(options: TowerOptions): Promise<Tower> {
  const { imageSize: size = TOWER_SIZE } = options;
  const side = size / SIGLIP_BASE.patch;
  const precision = precisionOf(options);
  const path = (await fetchPinned(SIGLIP, options))["model.safetensors"];
  const file = new Safetensors(path, basename(path) === VISION.name ? VISION.gap.length : 0);
  try {
    const kernelOf = (name: string): Kernel =>
      precision === "int8" && name.includes(".layers.") ? "rotated" : "float32";
    const weights = frozenWeights(file, kernelOf, "vision_model.");
    const shape = [size, size, 3];
    const patches = siglip(SIGLIP_BASE, input("pixels", shape), weights, options.device);
    const pooled = poolRegions(SIGLIP_BASE, patches, input("mask", ["regions", side * side]), weights.within("head"));
    const features = concat([pooled, input("geometry", ["regions", 5])], 1);
    const program = await compileFrozen({ features }, SIGLIP, "tower", options);

    return {
      id: towerId(options),
      size,
      async features(pixels: Uint8Array, boxes: readonly Box[] = []): Promise<Values> {
        const regions: Box[] = [[0, 0, 1, 1], ...CELLS, ...boxes];
        const rows = (make: (box: Box) => number[]): Values => {
          const data = Float32Array.from(regions.flatMap(make));
          return { data, shape: [regions.length, data.length / regions.length] };
        };
        const mask = rows((box) => maskOf(box, side));
        const feeds = { pixels: { data: centred(pixels), shape }, mask, geometry: rows(geometryOf) };
        return (await program.run(feeds)).features;
      },
      close: (): Promise<void> => program.close(),
    };
  } finally {
    file.close();
  }
}

/** The compact tower, loaded or downloaded only at its first image. Behind a full `FeatureCache`, that is never. */
export function lazyTower(options: TowerOptions): Tower {
  let loading: Promise<Tower> | undefined;
  return {
    id: towerId(options),
    size: options.imageSize ?? TOWER_SIZE,
    async features(pixels: Uint8Array, boxes?: readonly Box[]): Promise<Values> {
      loading ??= loadTower(options);
      return (await loading).features(pixels, boxes);
    },
    async close(): Promise<void> {
      const tower = await loading?.catch(() => undefined);
      loading = undefined;
      await tower?.close();
    },
  };
}
