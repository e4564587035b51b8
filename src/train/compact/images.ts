import { basename } from "node:path";
import { CutlineError } from "../../core/errors.js";
import { Random } from "../../core/random.js";
import { readInstances } from "../../datasets/coco.js";
import { readImage } from "../../images/source.js";
import type { Box } from "../../models/boxes.js";
import { GRID_REGIONS, type ImageSize, lazyTower, TOWER_SIZE, type TowerOptions } from "../../models/compact/tower.js";
import { FeatureCache, type Tower } from "../../models/tower.js";
import { EMBEDDING, REGION } from "../../networks/encoder-decoder.js";
import { splitRows, stackRows, type Values } from "../../tensor/tensor.js";
import type { Example } from "../examples.js";

const area = ([left, top, right, bottom]: Box): number => (right - left) * (bottom - top);

/** Gives each example's largest boxes, from a COCO instances file. Images are matched by file name. */
export async function readBoxes(
  path: string,
  examples: readonly Example[],
  onStatus?: (message: string) => void,
): Promise<(example: Example) => readonly Box[]> {
  const byName = new Map<string, readonly Box[]>();
  for (const { file, boxes } of await readInstances(path, true)) {
    const largest = boxes.toSorted((a, b) => area(b) - area(a)).slice(0, GRID_REGIONS - 1);
    if (file && largest.length > 0) byName.set(file, largest).set(basename(file), largest);
  }
  const boxesOf = ({ file }: Example): readonly Box[] => byName.get(file) ?? byName.get(basename(file)) ?? [];
  const boxed = examples.filter((example) => boxesOf(example).length > 0).length;
  if (boxed === 0) throw new CutlineError("invalid_data", `${path} has no box for any of the training images`);
  if (boxed < examples.length) onStatus?.(`${path}: ${examples.length - boxed} images have no box, and get the grid`);
  return boxesOf;
}

/** The usual size is left out of a run's settings, so that the run has the identity that it had in every release. */
export function sizeSetting(imageSize: ImageSize): { imageSize?: ImageSize } {
  return imageSize === TOWER_SIZE ? {} : { imageSize };
}

/** A bare image has no boxes, so a model that learns from them must also learn from the grid that it will then get. */
const BOXED = 0.5;
/** The share of an image's numbers that training hides, so that the network cannot learn images by heart. */
const DROPOUT = 0.15;
const SAMPLES = 64;

/** The examples' features. The tower is loaded, or downloaded, only when the cache lacks some. */
export class Images {
  readonly tower: Tower;
  readonly #cache: FeatureCache;
  readonly #boxesOf: (example: Example) => readonly Box[];

  constructor(options: TowerOptions, boxesOf: (example: Example) => readonly Box[]) {
    this.tower = lazyTower(options);
    this.#cache = new FeatureCache(this.tower, options.cacheDir);
    this.#boxesOf = boxesOf;
  }

  /** The features of enough of the examples to measure their mean and spread on. */
  async sample(examples: readonly Example[], signal?: AbortSignal): Promise<Values[]> {
    const samples: Values[] = [];
    for (const example of new Random(0).shuffled(examples.filter(({ path }) => path)).slice(0, SAMPLES)) {
      signal?.throwIfAborted();
      samples.push(await this.features(example));
    }
    return samples;
  }

  /** The whole image, the grid, then any boxes. Text alone has no rows. */
  async features(example: Example): Promise<Values> {
    const { hash, path } = example;
    return path === undefined
      ? stackRows([], REGION)
      : this.#cache.features(hash, () => readImage(path), this.#boxesOf(example));
  }
}

/** The whole image and 16 regions: the grid or, with `random`, now and then the boxes, filled up from the grid. */
export function regionsOf(features: Values, random?: Random): Values {
  const rows = splitRows(features);
  const [whole, ...grid] = rows.slice(0, GRID_REGIONS);
  const boxes = rows.slice(GRID_REGIONS);
  if (boxes.length === 0 || !random?.chance(BOXED)) return stackRows([whole, ...grid], REGION);
  return stackRows([whole, ...boxes, ...random.shuffled(grid)].slice(0, GRID_REGIONS), REGION);
}

/** Sets some of the numbers to their mean, and moves the others further from it to make up, in place. */
export function dropOut(features: Values, centre: Float32Array, random: Random): void {
  for (const row of splitRows(features)) {
    for (let i = 0; i < EMBEDDING; i++)
      row[i] = centre[i] + (random.chance(DROPOUT) ? 0 : (row[i] - centre[i]) / (1 - DROPOUT));
  }
}
