import type { Command } from "commander";
import { numeric, repeated, wordList } from "./values.js";

/** Adds a flag for every control. Commander names each value as the library names the control. */
export function addControlFlags(command: Command): void {
  command
    .optionsGroup("Controls:")
    .option("--words <n|a-b>", "exactly this many words, or a range such as 10-19")
    .option("--level <n>", "a length level: 1 is 1-9 words, 2 is 10-19, up to 13", numeric)
    .option("--max-chars <n>", "at most this many characters, never by cutting", numeric)
    .option("--paragraph", "several sentences")
    .option("--mention <phrase>", "a word or phrase that must appear (repeatable)", repeated)
    .option("--avoid <phrase>", "a word or phrase that must not appear (repeatable)", repeated)
    .option("--skeleton <lemmas>", 'content words to guide the caption, in order: "dog catch frisbee"', wordList)
    .option("--predict-skeleton", "predict those words first, and caption from them")
    .option("--neutral", "no gendered words for people")
    .option("--prefix <text>", "start with exactly this text")
    .option("--lang <code>", "the caption's language: en, fr, it, de, es or hi")
    .option("--count <n>", "sample this many captions", numeric)
    .option("--top-p <p>", "sample from this share of the probability", numeric)
    .option("--seed <n>", "make sampling repeatable", numeric)
    .option("--end-decay <factor>", "LaBERT only: below 1, makes an early end less likely", numeric)
    .option("--no-enforce", "lift every guarantee, to measure the model alone")
    .option("--min-confidence <p>", "mark less confident captions for review", numeric);
}
