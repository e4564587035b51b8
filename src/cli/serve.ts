import { type Command, InvalidArgumentError } from "commander";
import { MAX_IMAGE_BYTES } from "../images/limits.js";
import { addEngineFlags, type EngineFlags } from "./engine-flags.js";
import { addListenFlags, type ListenFlags } from "./listen-flags.js";
import { filled, positive } from "./values.js";

export interface ServeFlags extends ListenFlags, EngineFlags {
  model?: string;
  queue: number;
  /** In MiB. */
  maxBody: number;
}

const EXAMPLES = `
Examples:
  cutline serve
  curl --data-binary @dog.jpg "http://127.0.0.1:8080/v1/captions?words=12&mention=frisbee"
  CUTLINE_TOKEN=secret cutline serve --host 0.0.0.0 --model compact

The studio is at / and the OpenAPI document at /openapi.json.`;

function mebibytes(value: string): number {
  const most = MAX_IMAGE_BYTES / 2 ** 20;
  if (positive(value) > most) throw new InvalidArgumentError(`Expected at most ${most}, the limit for one image.`);
  return Number(value);
}

export function addServeCommand(program: Command): void {
  const command = program.command("serve").description("serve captions over HTTP, and the studio to steer them");
  addListenFlags(command.optionsGroup("Server:"), 8080)
    .option("--queue <n>", "how many requests to hold at once; more get 429", positive, 32)
    .option("--max-body <MiB>", "the largest request; larger ones get 413", mebibytes, 32)
    .optionsGroup("Model:")
    .option("--model <name>", "the model for requests that name none: a shipped one, or a folder", filled);
  addEngineFlags(command)
    .addHelpText("after", EXAMPLES)
    .action(async (flags: ServeFlags) => {
      const { runServe } = await import("./serve-run.js");
      await runServe(flags);
    });
}
