import type { CaptionSource, ScoreOptions, ScoreResult } from "./types.js";

/** Scores candidate captions against reference captions, on the COCO kit's scale. */
export async function score(
  candidates: CaptionSource,
  references: CaptionSource,
  options: ScoreOptions = {},
): Promise<ScoreResult> {
  // Loaded here, so that a program which only captions pays nothing for scoring.
  const { runScore } = await import("./run.js");
  return runScore(candidates, references, options);
}
