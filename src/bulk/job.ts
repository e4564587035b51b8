import type { CutlineError } from "../core/errors.js";
import type { RawControls } from "../datasets/cells.js";
import { type Controls, parseControls } from "../decode/controls.js";
import type { ImageSource } from "../images/source.js";

/** One input of a run. It becomes exactly one result line. */
export type Job = {
  /** The name to report it under. */
  file: string;
  /** A manifest's other fields. */
  fields?: ReadonlyMap<string, unknown>;
  /** The manifest line that it came from, for messages. */
  place?: string;
} & ({ source: ImageSource; controls: Controls } | { error: CutlineError });

/** Refuses bad or conflicting controls now, where the captioner would do so only once its model had loaded. */
export function checked(controls: RawControls): Controls {
  parseControls(controls);
  return controls as Controls;
}
