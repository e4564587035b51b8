import { basename } from "node:path";
import { CutlineError } from "../../core/errors.js";
import { readInstances } from "../../datasets/instances.js";
import { GRID_REGIONS } from "../../models/compact/tower.js";
import type { Box } from "../../models/tower.js";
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
