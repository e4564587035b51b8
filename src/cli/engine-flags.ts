import { type Command, Option } from "commander";
import type { EngineOptions } from "../models/engine.js";
import { filled, positive } from "./values.js";

export type EngineFlags = Pick<EngineOptions, "precision" | "threads" | "cacheDir" | "weights" | "offline">;

/** Adds the flags of every command that runs a model. */
export function addEngineFlags(command: Command): Command {
  return command
    .addOption(
      new Option("--precision <type>", "int8 is faster; float32 is the reference").choices(["int8", "float32"]),
    )
    .option("--threads <n>", "how many CPU threads to use", positive)
    .option("--cache-dir <dir>", "where downloaded and prepared models are kept", filled)
    .option("--weights <dir>", "read the frozen model's files from this folder instead of downloading", filled)
    .option("--offline", "never use the network");
}
