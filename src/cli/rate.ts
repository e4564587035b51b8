import type { Command } from "commander";
import { addListenFlags, type ListenFlags } from "./listen-flags.js";
import { filled, repeated } from "./values.js";

export interface RateFlags extends ListenFlags {
  db: string;
  images?: string;
  candidateColumn?: string[];
  summary?: boolean;
  json?: boolean;
  csv?: string;
}

const PORT = 8081;

const EXAMPLES = `
Examples:
  cutline rate new.jsonl old.jsonl --images photos/
  cutline rate new.jsonl old.jsonl --summary
  cutline rate --db ratings.db --json --csv ratings.csv

B is the baseline: a gain above zero is in A's favour. Ctrl-C stops the server and prints the summary.`;

export function addRateCommand(program: Command): void {
  const command = program
    .command("rate")
    .description("have people compare two systems' captions, blind")
    .usage("[options] <a> <b>")
    .argument("[a]", "the captions of the system under test: cutline's output or any data set", filled)
    .argument("[b]", "the baseline's captions", filled)
    .optionsGroup("Data:")
    .option("--db <file>", "the SQLite file that keeps the ratings", filled, "ratings.db")
    .option("--images <dir>", "the folder that file names are relative to", filled)
    .option("--candidate-column <name=column>", "take the file, caption or id from this column", repeated)
    .optionsGroup("Results, instead of serving (A and B may be left out):")
    .option("--summary", "print the summary")
    .option("--json", "print it as JSON")
    .option("--csv <file>", "also write one row for each rating", filled)
    .optionsGroup("Server:");
  addListenFlags(command, PORT)
    .addHelpText("after", EXAMPLES)
    .action(async (a: string | undefined, b: string | undefined, flags: RateFlags) => {
      const { rate } = await import("./rate-run.js");
      await rate(a, b, flags);
    });
}
