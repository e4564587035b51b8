import type { Command } from "commander";
import type { TrainOptions } from "../train/options.js";
import { addEngineFlags } from "./engine-flags.js";
import { filled, numeric, repeated } from "./values.js";

export interface TrainFlags extends Omit<TrainOptions, "columns"> {
  column?: string[];
}

const EXAMPLES = `
Examples:
  cutline train my-photos/ --from default --out my-style
  cutline train metadata.csv --from default --minutes 15 --out my-style
  cutline train captions_train.json --images train2017/ --dev captions_val.json --epochs 1 --out coco

A run that was stopped, however it was stopped, goes on when you repeat its command.
Then: cutline caption dog.jpg --model my-style`;

export function addTrainCommand(program: Command): void {
  const command = program
    .command("train")
    .description("train a model on your own images and captions")
    .argument("<data>", "a data set: a file of captions, or a folder of images with captions beside them", filled)
    .optionsGroup("Data:")
    .option("--images <dir>", "the folder that file names are relative to", filled)
    .option("--split <name>", "train on this split, or on the images that this file lists", filled)
    .option("--column <name=column>", "take the file, caption, id or split from this column (repeatable)", repeated)
    .option("--dev <data>", "a data set for the dev loss; by default the dev split, or a few images held out", filled)
    .option("--skip-bad", "leave out missing or broken images instead of stopping")
    .optionsGroup("Training:")
    .requiredOption("--out <dir>", "the model folder to write", filled)
    .option("--from <model>", 'start from "default" or a model folder; by default from nothing ("base")', filled)
    .option("--epochs <n>", "passes over the data: 3 unless --minutes is given", numeric)
    .option("--minutes <n>", "fit the schedule to this much time", numeric)
    .option("--batch <n>", "images in a step: 3 by default", numeric)
    .option("--rate <r>", "the peak learning rate: 0.0015 by default, 0.0006 with --from", numeric)
    .option("--rank <n>", "the rank of a new adapter: 16 by default", numeric)
    .option("--seed <n>", "0 by default", numeric)
    .optionsGroup("Frozen model:");
  addEngineFlags(command)
    .addHelpText("after", EXAMPLES)
    .action(async (data: string, flags: TrainFlags) => {
      const { runTrain } = await import("./train-run.js");
      process.exitCode = await runTrain(data, flags);
    });
}
