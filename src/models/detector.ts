import type { Dimensions } from "../images/limits.js";
import { decodeSized } from "../images/pixels.js";
import { checkDevice } from "../tensor/runtime.js";
import { type Detection, detectionsIn } from "./detr/detections.js";
import { loadDetr } from "./detr/network.js";
import type { EngineOptions } from "./engine.js";
import type { ImageFile } from "./tower.js";

export type { Detection };

export interface Detector {
  /** The objects that it is confident of, best first. Boxes are in the upright image. */
  detect(image: ImageFile): Promise<Detection[]>;
  close(): Promise<void>;
}

export interface DetectorSettings {
  /** Images are scaled, up or down, to have this many pixels on their shorter side. */
  readonly side: number;
  /** The lowest score that counts as a detection. */
  readonly threshold: number;
}

/** `bench/detector.ts` measures the alternatives. */
export const DETECTOR_SETTINGS: DetectorSettings = { side: 480, threshold: 0.9 };

/** The longer side is at most this many times `side`, as in DETR's own evaluation. That bounds a panorama's cost. */
const LONGEST = 1333 / 800;

function scaled({ width, height }: Dimensions, side: number): Dimensions {
  const scale = Math.min(side / Math.min(width, height), (side * LONGEST) / Math.max(width, height));
  return { width: Math.max(1, Math.round(width * scale)), height: Math.max(1, Math.round(height * scale)) };
}

/** Finds objects of COCO's 80 categories with DETR. */
export async function loadDetector(
  options: EngineOptions,
  { side, threshold }: DetectorSettings = DETECTOR_SETTINGS,
): Promise<Detector> {
  await checkDevice(options);
  const network = await loadDetr(options);
  return {
    async detect({ bytes, name }: ImageFile): Promise<Detection[]> {
      const pixels = await decodeSized(bytes, (upright) => scaled(upright, side), name);
      return detectionsIn(await network.predict(pixels), threshold);
    },
    close: (): Promise<void> => network.close(),
  };
}
