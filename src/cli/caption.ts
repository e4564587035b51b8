import { type Command, InvalidArgumentError, Option } from "commander";
import { FORMAT_NAMES } from "../apps/batch/formats/names.js";
import { type BatchOptions, besideFlag, EXISTING, metadataFieldsOf, writesXmpSidecars } from "../apps/batch/options.js";
import type { Outcome } from "../apps/batch/run.js";
import type { Step } from "../apps/batch/steps.js";
import type { AppOptions, Captioner } from "../captioner/captioner.js";
import { CutlineError } from "../core/errors.js";
import { METADATA_FIELDS, type MetadataField } from "../images/xmp.js";
import { addEndpointFlags, addEngineFlags, loadOptions, type ModelFlags, openCaptioner } from "./engine-flags.js";
import { EXIT, interruptSignal } from "./exit.js";
import { addControlFlags, filled, positive, repeated } from "./flags.js";
import { printable, printLine } from "./output.js";
import { duration, Progress } from "./progress.js";

interface CaptionFlags extends BatchOptions, ModelFlags {
  queue?: string;
}

const EXAMPLES = `
Examples:
  cutline caption dog.jpg --words 12 --mention frisbee
  cutline caption mug.png --mention "Acme X-200" --avoid cup --max-chars 125
  cutline caption photos/ "scans/**/*.tif" --neutral --out captions.jsonl
  cat dog.jpg | cutline caption - --json
  cutline caption --manifest shop.csv --column mention="Product name" --json
  cutline caption --manifest shop.xlsx --column subject=Name --fill "Alt text" --out filled.xlsx
  cutline caption dataset_coco.json --images coco/ --split test --out test.jsonl
  cutline caption photos/ --sidecar --template "ohwx, {text}"
  cutline caption photos/ --out photos/metadata.jsonl --format hf

A run with --out, --sidecar or --write-metadata can be repeated, and does only what is missing.
Results go to stdout and progress to stderr.
Exit 0: all done. Exit 1: some inputs failed. Exit 2: wrong usage.`;

export function addCaptionCommand(program: Command): void {
  const command = program
    .command("caption")
    .description("write a caption for each image")
    .argument("[paths...]", 'image files, folders, globs, tar shards, Parquet files, "-" for stdin, or one data set');
  addControlFlags(command);
  command
    .optionsGroup("Input and output:")
    .option("--manifest <file>", "read images and their controls from CSV, TSV, .xlsx or JSON lines", filled)
    .option("--sheet <name>", "the sheet of an .xlsx manifest; the default is the first with images", filled)
    .option("--images <dir>", "the root of the paths in a manifest or a data set", filled)
    .option("--fetch", "download the http(s) images that a manifest or a data set names")
    .option("--split <name|file>", "only this split of a data set, or the images that a file lists", filled)
    .option("--column <name=column>", "take a control or the file from this column (repeatable)", repeated)
    .option("--limit <n>", "only the first n inputs, as a trial", positive)
    .option("--json", "print one line of JSON for each input")
    .option("--out <file>", "write the results to this file instead, or go on with it", filled)
    .addOption(new Option("--format <name>", "what --out holds; hf is Hugging Face's metadata").choices(FORMAT_NAMES))
    .option("--fill <column[:lang]>", "copy the manifest to --out, and caption this column's empty cells", repeated)
    .option("--overwrite", "start --out afresh")
    .option("--sidecar", "write each caption to a text file beside its image")
    .option("--sidecar-ext <ext>", "that file's extension; the default is .txt, and xmp writes XMP", filled)
    .option("--write-metadata", "write each caption into its image, by default as IPTC alt text")
    .option("--metadata-fields <list>", "what that or an XMP sidecar holds: alt,description,keywords", fieldList)
    .addOption(
      new Option("--existing <action>", "where a sidecar or alt text exists; the default is skip").choices(EXISTING),
    )
    .option("--template <text>", 'put text, {folder} or a field around each caption: "ohwx, {text}"', filled)
    .optionsGroup("Model:")
    .option(
      "--model <name>",
      "default, small, compact, labert, multilingual, base, or a folder from cutline train",
      filled,
    )
    .option("--cache-features", "keep each image's features in the cache, so that later runs skip the vision tower")
    .option("--queue <url>", "leave the captioning to the cutline workers of this redis:// address", filled);
  addEndpointFlags(addEngineFlags(command))
    .addHelpText("after", EXAMPLES)
    .action(async (paths: string[], flags: CaptionFlags) => {
      process.exitCode = await runCaption(paths, flags);
    });
}

function fieldList(text: string, earlier: MetadataField[] = []): MetadataField[] {
  const names = [...earlier, ...text.split(",").map((name) => name.trim().toLowerCase())];
  const fields = METADATA_FIELDS.filter((field) => names.includes(field));
  if (fields.length === new Set(names).size) return fields;
  throw new InvalidArgumentError(`Expected some of ${METADATA_FIELDS.join(", ")}, joined by commas.`);
}

/** Refuses flags that do not go together. */
function checkUsage(paths: readonly string[], flags: CaptionFlags): void {
  const beside = besideFlag(flags);
  const hasAltText = Object.values(metadataFieldsOf(flags)).flat().includes("alt");
  const altTextFlag = flags.writeMetadata ? "--write-metadata" : "An XMP sidecar's alt text";
  const faults: [unknown, string][] = [
    [!flags.manifest && paths.length === 0, 'Expected an image, a folder or --manifest. See "cutline caption --help"'],
    [flags.manifest && paths.length > 0, "Expected paths or --manifest, got both"],
    [flags.overwrite && !flags.out, `--overwrite needs --out${beside ? ". Did you mean --existing overwrite?" : ""}`],
    [flags.fill && !(flags.manifest && flags.out), "--fill needs --manifest and --out"],
    [
      flags.fill && (beside || flags.format || flags.json || flags.split || flags.count),
      "--fill writes one caption into each cell, and nothing else: drop --count and the other outputs",
    ],
    [flags.sheet && !/\.xls[xm]$/i.test(flags.manifest ?? ""), "--sheet needs an .xlsx file as --manifest"],
    [flags.format && !flags.out, "--format needs --out"],
    [flags.sidecarExt && !flags.sidecar, "--sidecar-ext needs --sidecar"],
    [flags.existing && !beside, "--existing needs --sidecar or --write-metadata"],
    [beside && paths.includes("-"), `${beside} needs images that are files, and "-" is stdin`],
    [
      flags.metadataFields && !flags.writeMetadata && !writesXmpSidecars(flags),
      "--metadata-fields needs --write-metadata, or --sidecar with --sidecar-ext xmp",
    ],
    [hasAltText && flags.enforce === false, `${altTextFlag} has a limit to keep, which --no-enforce lifts`],
    [
      flags.queue && (flags.device || flags.cacheFeatures),
      "--queue runs no model here: drop --device and --cache-features",
    ],
    [flags.queue && flags.fallback, "--queue runs no model here: give --fallback to the workers"],
    [paths.indexOf("-") !== paths.lastIndexOf("-"), 'Expected "-" at most once: stdin holds one image'],
  ];
  const fault = faults.find(([holds]) => holds);
  if (fault) throw new CutlineError("invalid_argument", fault[1]);
}

/** Runs the command, and gives its exit code. */
async function runCaption(paths: string[], flags: CaptionFlags): Promise<number> {
  checkUsage(paths, flags);
  if (flags.queue) (await import("../apps/queue/connection.js")).parseAddress(flags.queue);
  const { openBatch } = await import("../apps/batch/batch.js");
  const { resultLine } = await import("../apps/batch/result-line.js");
  const progress = new Progress();
  const report = new Report(progress);
  const batch = await openBatch(paths, flags, {
    warn: (message): void => progress.note(`warning: ${message}`),
    onSkip: (): void => void report.counts.skipped++,
  });
  const signal = interruptSignal();
  const prints = !batch.writesFiles || (flags.json && !flags.out);

  async function onStep(step: Step): Promise<boolean> {
    report.step(step);
    const text = prints && step.outcome && (flags.json ? resultLine(step.outcome) : plainLines(step.outcome, paths));
    if (text) progress.clear();
    if (text && !(await printLine(text))) return false;
    progress.status(report.status());
    return true;
  }

  let finished = false;
  try {
    const { total, missing } = await batch.count(signal);
    report.expect(total, missing);
    const requests = missing ?? total ?? Infinity;
    finished = await batch.run(
      (first) => loadCaptioner(flags, progress, signal, { requests, first }).finally(() => report.modelReady()),
      onStep,
      signal,
    );
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    progress.clear();
    await batch.close();
  }
  const several = report.counts.skipped > 0 || report.inputs > 1;
  if (batch.writesFiles || (finished && several)) progress.note(report.summary(flags.out));
  if (batch.writesFiles && !finished && signal.aborted) {
    progress.note(`Stopped. Repeat the command${flags.overwrite ? " without --overwrite" : ""} to go on.`);
  }
  if (signal.aborted) return EXIT.interrupted;
  return report.counts.failed > 0 ? EXIT.failed : EXIT.done;
}

async function loadCaptioner(
  flags: CaptionFlags,
  progress: Progress,
  signal: AbortSignal,
  app: AppOptions,
): Promise<Captioner> {
  if (!flags.queue) return openCaptioner(flags, progress, signal, app);
  const { openQueue } = await import("../apps/queue/submit.js");
  return openQueue(flags.queue, loadOptions(flags, progress, signal), app.first);
}

/** The caption and then each alternative. A failure has no line, as it is on stderr. */
function plainLines(outcome: Outcome, paths: readonly string[]): string {
  if ("error" in outcome) return "";
  // A folder or glob always shows names, even with one image in it, so that a script sees one format.
  const name = paths.length !== 1 || paths[0] !== outcome.file ? `${printable(outcome.file)}\t` : "";
  const captions = [outcome.caption, ...(outcome.caption.alternatives ?? [])];
  return captions.map(({ text }) => name + printable(text)).join("\n");
}

/** What a run of `cutline caption` says on stderr: each fault, how far it is, and a summary. */
export class Report {
  readonly counts = { captioned: 0, copied: 0, done: 0, failed: 0, skipped: 0 };
  readonly #progress: Progress;
  readonly #now: () => number;
  readonly #began: number;
  #total?: number;
  #missing?: number;
  /** When the model was ready, since a download says nothing about the rest of the run. */
  #ready?: number;

  constructor(progress: Progress, now: () => number = Date.now) {
    this.#progress = progress;
    this.#now = now;
    this.#began = now();
  }

  get inputs(): number {
    const { captioned, copied, done, failed } = this.counts;
    return captioned + copied + done + failed;
  }

  /** Call before the first step, with the number of inputs and of those that need the model, where they are known. */
  expect(total?: number, missing?: number): void {
    [this.#total, this.#missing] = [total, missing];
    this.counts.skipped = 0;
  }

  modelReady(): void {
    this.#ready = this.#now();
  }

  step({ state, errors, outcome }: Step): void {
    this.counts[state]++;
    for (const { message } of errors) this.#progress.note(`error: ${message}`);
    if (outcome && "caption" in outcome && outcome.caption.review) {
      this.#progress.note(`review: ${outcome.file} has confidence ${outcome.caption.confidence}`);
    }
  }

  status(): string {
    const parts = [
      `${this.inputs}${this.#total === undefined ? "" : ` of ${Math.max(this.#total, this.inputs)}`} done`,
    ];
    const rate = this.#rate();
    const { captioned, failed } = this.counts;
    const left = Math.min((this.#total ?? Infinity) - this.inputs, (this.#missing ?? Infinity) - captioned - failed);
    if (rate) parts.push(perSecond(rate));
    if (rate && left > 0 && left < Infinity) parts.push(`${duration(left / rate)} left`);
    return parts.join(", ");
  }

  summary(out?: string): string {
    const { captioned, copied, done, failed, skipped } = this.counts;
    const others: [number, string][] = [
      [copied, `copied from ${out}`],
      [done, "already done"],
      [failed, "failed"],
      [skipped, "skipped (not images)"],
    ];
    const counts = [`${captioned} captioned`, ...others.filter(([count]) => count > 0).map((pair) => pair.join(" "))];
    const rate = this.#rate();
    const time = `${duration((this.#now() - this.#began) / 1000)}${rate ? `, ${perSecond(rate)}` : ""}`;
    return `${counts.join(", ")}. Took ${time}.${out ? ` Results are in ${out}` : ""}`;
  }

  #rate(): number {
    return this.#ready === undefined ? 0 : (1000 * this.counts.captioned) / Math.max(1, this.#now() - this.#ready);
  }
}

function perSecond(rate: number): string {
  return `${rate < 10 ? rate.toPrecision(2) : Math.round(rate)} a second`;
}
