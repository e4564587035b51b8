import { type Command, Option } from "commander";
import type { EngineOptions } from "../models/engine.js";
import { DEVICES } from "../tensor/device.js";
import { filled, positive } from "./values.js";

export type EngineFlags = Pick<EngineOptions, "precision" | "threads" | "device" | "cacheDir" | "weights" | "offline">;

/** Adds the flags of every command that runs a model. */
export function addEngineFlags(command: Command): Command {
  return command
    .addOption(
      new Option("--precision <type>", "int8 is faster; float32 is the reference").choices(["int8", "float32"]),
    )
    .option("--threads <n>", "how many CPU threads to use", positive)
    .addOption(new Option("--device <name>", "where the networks run; the default is cpu").choices(DEVICES))
    .option("--cache-dir <dir>", "where downloaded and prepared models are kept", filled)
    .option("--weights <dir>", "read the frozen model's files from this folder instead of downloading", filled)
    .option("--offline", "never use the network");
}

/** The engine's options alone, from a command's flags. */
export function engineOptions({ precision, threads, device, cacheDir, weights, offline }: EngineFlags): EngineFlags {
  return { precision, threads, device, cacheDir, weights, offline };
}
