import type { CutlineError } from "../core/errors.js";
import type { RawControls } from "../datasets/cells.js";
import { type Controls, parseControls } from "../decode/controls.js";
import type { ImageSource } from "../images/source.js";

/** One input of a run. It becomes exactly one result line. */
export type Job = {
  /** The name to report it under. */
  file: string;
  /** A manifest's other fields, or a data set's id. */
  fields?: ReadonlyMap<string, unknown>;
  /** Where a manifest or a data set names it, for messages. */
  place?: string;
} & ({ source: ImageSource; controls: Controls } | { error: CutlineError });

/** A run's jobs, with what the user should hear before it starts. */
export interface Jobs {
  jobs: AsyncIterable<Job> | Iterable<Job>;
  total?: number;
  warnings: string[];
}

/** Refuses bad or conflicting controls now, where the captioner would do so only once its model had loaded. */
export function checked(controls: RawControls): Controls {
  parseControls(controls);
  return controls as Controls;
}
