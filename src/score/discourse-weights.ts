import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { CutlineError } from "../core/errors.js";

export const WEIGHTS_FILE = fileURLToPath(new URL("../../models/discourse.json", import.meta.url));

/** The version rises with any change to the features or the weights, since a score's signature quotes it. */
export const IDENTITY = { format: "cutline-discourse", version: 1 } as const;

/** A linear model. Each list has one number for each relation. */
export interface Weights {
  readonly biases: readonly number[];
  readonly features: ReadonlyMap<string, readonly number[]>;
}

export function readWeights(path: string = WEIGHTS_FILE): Weights {
  const stored = JSON.parse(readFileSync(path, "utf8"));
  for (const [field, expected] of Object.entries(IDENTITY)) {
    if (stored[field] === expected) continue;
    const cause = `expected the ${field} ${expected}, but got ${stored[field] ?? "none"}`;
    throw new CutlineError("invalid_model", `Cannot use ${path}: ${cause}`);
  }
  return { biases: stored.biases, features: new Map(Object.entries(stored.features)) };
}

/** Above zero where a relation holds. The features make a vector of length 1, so a long text is no surer than a short one. */
export function marginsOf(features: readonly string[], weights: Weights): number[] {
  const known = features.map((feature) => weights.features.get(feature)).filter((row) => row !== undefined);
  const length = Math.sqrt(features.length || 1);
  return weights.biases.map((bias, at) => bias + known.reduce((sum, row) => sum + row[at], 0) / length);
}
