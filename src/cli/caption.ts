import type { Command } from "commander";
import type { RawControls } from "../datasets/cells.js";
import { addControlFlags } from "./control-flags.js";
import { addEngineFlags, type EngineFlags } from "./engine-flags.js";
import { filled, repeated } from "./values.js";

export interface CaptionFlags extends RawControls, EngineFlags {
  manifest?: string;
  images?: string;
  split?: string;
  column?: string[];
  json?: boolean;
  out?: string;
  overwrite?: boolean;
  model?: string;
  cacheFeatures?: boolean;
}

const EXAMPLES = `
Examples:
  cutline caption dog.jpg --words 12 --mention frisbee
  cutline caption mug.png --mention "Acme X-200" --avoid cup --max-chars 125
  cutline caption photos/ "scans/**/*.tif" --neutral --out captions.jsonl
  cat dog.jpg | cutline caption - --json
  cutline caption --manifest shop.csv --column mention="Product name" --json
  cutline caption dataset_coco.json --images coco/ --split test --out test.jsonl

Results go to stdout and progress to stderr.
Exit 0: all done. Exit 1: some inputs failed. Exit 2: wrong usage.`;

export function addCaptionCommand(program: Command): void {
  const command = program
    .command("caption")
    .description("write a caption for each image")
    .argument("[paths...]", 'image files, folders, globs, "-" for stdin, or one data set');
  addControlFlags(command);
  command
    .optionsGroup("Input and output:")
    .option("--manifest <file>", "read images and their controls from CSV, TSV or JSON lines", filled)
    .option("--images <dir>", "where a data set's images are", filled)
    .option("--split <name|file>", "only this split of a data set, or the images that a file lists", filled)
    .option("--column <name=column>", "take a control or the file from this column (repeatable)", repeated)
    .option("--json", "print one line of JSON for each input")
    .option("--out <file>", "write those lines to a .jsonl file instead", filled)
    .option("--overwrite", "let --out replace a file")
    .optionsGroup("Model:")
    .option("--model <name>", '"default", "compact", "multilingual", "base", or a folder from cutline train', filled)
    .option("--cache-features", "keep each image's features in the cache, so that later runs skip the vision tower");
  addEngineFlags(command)
    .addHelpText("after", EXAMPLES)
    .action(async (paths: string[], flags: CaptionFlags) => {
      const { runCaption } = await import("./caption-run.js");
      process.exitCode = await runCaption(paths, flags);
    });
}
