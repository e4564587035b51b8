import type { Command } from "commander";
import type { TrainOptions } from "../train/options.js";
import { addEngineFlags } from "./engine-flags.js";
import { filled, numeric, repeated, wordList } from "./flags.js";

export interface TrainFlags extends Omit<TrainOptions, "columns"> {
  column?: string[];
}

const EXAMPLES = `
Examples:
  cutline train my-photos/ --from default --out my-style
  cutline train corrections.csv --preferences --from default --out my-style
  cutline train metadata.csv --from default --minutes 15 --out my-style
  cutline train captions_train.json --images train2017/ --dev captions_val.json --epochs 1 --out coco
  cutline train captions_train.json --images train2017/ --family compact --out fast
  cutline train captions_train.json --images train2017/ --extended long.jsonl --out long
  cutline train sentences.txt --from compact --unpaired --out my-voice
  cutline train pt.tsv --from translator --out portuguese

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
    .option("--preferences", "learn from corrections: each row has a draft column and a corrected column")
    .option("--skip-bad", "leave out missing or broken images instead of stopping")
    .optionsGroup("Training:")
    .requiredOption("--out <dir>", "the model folder to write", filled)
    .option(
      "--family <name>",
      "adapter (for SmolVLM), compact or translator; by default that of --from, or else adapter",
      filled,
    )
    .option(
      "--from <model>",
      "start from a shipped model, a model folder, or a backbone: base (the default), base-500m, or bert-tiny or bert-base for a LaBERT",
      filled,
    )
    .option(
      "--epochs <n>",
      "passes over the data: 3 (compact: 5, translator: 4, labert: 30) unless --minutes is given",
      numeric,
    )
    .option("--minutes <n>", "fit the schedule to this much time", numeric)
    .option("--batch <n>", "images in a step: 3 (compact: 16, translator: 32, labert: 64) by default", numeric)
    .option("--rate <r>", "the peak learning rate; by default it suits the model, and is lower with --from", numeric)
    .option("--rank <n>", "the rank of a new adapter: 16 by default", numeric)
    .option("--seed <n>", "0 by default", numeric)
    .optionsGroup("Length from limited data:")
    .option("--extended <data>", "more captions that may be wrong, such as those of cutline expand", filled)
    .option(
      "--smoothness <s>",
      "how softly the worst are cut off; by default half the spread of their quality",
      numeric,
    )
    .option("--scoring-share <r>", "how long the scoring models train, against the final one: 0.6 by default", numeric)
    .option("--balance-levels", "without --extended, visit each length level equally often")
    .optionsGroup("Compact family:")
    .option("--network <name>", "encoder-decoder (the default) or labert", filled)
    .option("--size <name>", "tiny, tiny-deep, small (the default), paper or paper-deep", filled)
    .option("--image-size <n>", "see images at 224 pixels (the default), or at 160 in half the time", numeric)
    .option(
      "--conditioning <name>",
      "where the skeleton enters: decoding (the default), encoding, autoencoding or none",
      filled,
    )
    .option("--attention <name>", "for an encoded skeleton: text-as-side (the default) or co-attention", filled)
    .option("--skeleton-type <name>", "nouns-verbs (the default), nouns, salient or caption", filled)
    .option("--min-frequency <n>", "leave rarer lemmas out of skeletons: 2 by default", numeric)
    .option("--predictor <name>", "predict skeletons by generation (the default) or classification", filled)
    .option("--skeletons-from <model>", "take the first stage from this compact model", filled)
    .option("--unpaired", "learn from text alone, such as a file of sentences")
    .option("--languages <codes>", 'the languages of the data, such as "de,fr": en by default', wordList)
    .option("--boxes <file>", "COCO instances, whose boxes are the regions in place of a grid", filled)
    .option("--vocabulary <n>", "the most tokens: 3000 by default, and more for several languages", numeric)
    .option("--no-controls", "learn plain captions only, as the paper does")
    .option("--left-to-right", "LaBERT: also learn to write from left to right, which gives far better grammar")
    .option("--no-end-logit", "LaBERT: learn where to end as the papers do, with no logit for it in each slot")
    .optionsGroup("Frozen model:");
  addEngineFlags(command)
    .addHelpText("after", EXAMPLES)
    .action(async (data: string, flags: TrainFlags) => {
      const { runTrain } = await import("./train-run.js");
      // Commander sets these to true where their --no- flag is absent, which is not the user asking for it.
      const asked = { controls: flags.controls && undefined, endLogit: flags.endLogit && undefined };
      process.exitCode = await runTrain(data, { ...flags, ...asked });
    });
}
