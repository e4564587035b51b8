import { type Command, Option } from "commander";
import { numeric, repeated, wordList } from "./values.js";

const FLAGS: [flag: string, help: string, parse?: (value: string) => unknown][] = [
  ["--words <n|a-b>", "exactly this many words, or a range such as 10-19"],
  ["--level <n>", "a length level: 1 is 1-9 words, 2 is 10-19, up to 13", numeric],
  ["--max-chars <n>", "at most this many characters, never by cutting", numeric],
  ["--paragraph", "several sentences"],
  ["--mention <phrase>", "a word or phrase that must appear (repeatable)", repeated],
  ["--avoid <phrase>", "a word or phrase that must not appear (repeatable)", repeated],
  ["--skeleton <lemmas>", 'content words to guide the caption, in order: "dog catch frisbee"', wordList],
  ["--predict-skeleton", "predict those words first, and caption from them"],
  ["--neutral", "no gendered words for people"],
  ["--prefix <text>", "start with exactly this text"],
  ["--lang <code>", "the caption's language: en, fr, it, de, es or hi"],
  ["--count <n>", "sample this many captions", numeric],
  ["--top-p <p>", "sample from this share of the probability", numeric],
  ["--seed <n>", "make sampling repeatable", numeric],
  ["--end-decay <factor>", "LaBERT only: below 1, makes an early end less likely", numeric],
  ["--no-enforce", "lift every guarantee, to measure the model alone"],
  ["--min-confidence <p>", "mark less confident captions for review", numeric],
];

/** Adds a flag for every control, or `only` for these. Commander names each value as the library names the control. */
export function addControlFlags(command: Command, only?: readonly string[]): void {
  command.optionsGroup("Controls:");
  for (const [flag, help, parse] of FLAGS) {
    const option = new Option(flag, help);
    if (parse) option.argParser(parse);
    if (only?.includes(option.attributeName()) ?? true) command.addOption(option);
  }
}
