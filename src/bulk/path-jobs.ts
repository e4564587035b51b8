import { CutlineError } from "../core/errors.js";
import type { Controls } from "../decode/controls.js";
import { findInputs } from "./inputs.js";
import type { Job } from "./job.js";

/** A job for every image under `paths`. A path that holds no image is a failure, since it is nearly always a mistake. */
export async function* pathJobs(paths: readonly string[], controls: Controls, onSkip: () => void): AsyncGenerator<Job> {
  for (const path of paths) {
    let found = false;
    for await (const input of findInputs([path], onSkip)) {
      found = true;
      yield "error" in input ? input : { ...input, controls };
    }
    if (!found) yield { file: path, error: new CutlineError("file_not_found", `Found no images in ${path}`) };
  }
}
