import type { Command } from "commander";
import type { RawControls } from "../datasets/cells.js";
import { addControlFlags } from "./control-flags.js";
import { addEngineFlags, type EngineFlags } from "./engine-flags.js";
import { filled, numeric } from "./values.js";

export interface AltFlags extends RawControls, EngineFlags {
  write?: boolean;
  root?: string;
  model?: string;
}

const ALT_CHARS = 125;

const EXAMPLES = `
Examples:
  cutline alt index.html README.md
  cutline alt public/ --root public/ --neutral --write
  cutline alt "docs/**/*.md" --lang fr > alt.patch

The diff goes to stdout, and problems and a summary to stderr.
Exit 0: all done. Exit 1: some pages or images failed. Exit 2: wrong usage.`;

export function addAltCommand(program: Command): void {
  const command = program
    .command("alt")
    .description("fill in missing alt text in HTML and Markdown")
    .argument("<paths...>", "pages, folders or globs");
  addControlFlags(command, ["words", "mention", "avoid", "neutral", "prefix"]);
  command
    .option("--max-chars <n>", "at most this many characters, never by cutting", numeric, ALT_CHARS)
    .option("--lang <code>", "the language of pages that state none: en, fr, it, de, es or hi")
    .optionsGroup("Pages:")
    .option("--write", "change the pages, besides showing the diff")
    .option("--root <dir>", 'the folder that addresses such as "/img/a.jpg" start from', filled)
    .optionsGroup("Model:")
    .option("--model <name>", "one model for every page; without it, each language picks its own", filled);
  addEngineFlags(command)
    .addHelpText("after", EXAMPLES)
    .action(async (paths: string[], flags: AltFlags) => {
      const { runAlt } = await import("./alt-run.js");
      process.exitCode = await runAlt(paths, flags);
    });
}
