import { isDataset } from "../bulk/dataset-path.js";
import { checked, type Jobs } from "../bulk/job.js";
import { pathJobs } from "../bulk/path-jobs.js";
import { ResultFile } from "../bulk/result-file.js";
import { resultLine } from "../bulk/result-line.js";
import { type Model, type Outcome, runJobs } from "../bulk/run.js";
import { CutlineError } from "../core/errors.js";
import type { RawControls } from "../datasets/cells.js";
import { parseDatasetColumns } from "../datasets/dataset-columns.js";
import { parseColumnMap } from "../datasets/manifest-columns.js";
import { CONTROL_NAMES } from "../decode/controls.js";
import type { Lang } from "../decode/languages/index.js";
import { abilitiesOf, modelFor, refuseUnsupported } from "../models/abilities.js";
import type { CaptionFlags } from "./caption.js";
import { engineOptions } from "./engine-flags.js";
import { EXIT, interruptSignal } from "./exit.js";
import { printable } from "./printable.js";
import { Progress } from "./progress.js";
import { printLine } from "./stdout.js";

interface Tally {
  captioned: number;
  failed: number;
  skipped: number;
}

/** Runs `cutline caption`, and gives its exit code. Whatever can be refused is refused before the model loads. */
export async function runCaption(paths: string[], flags: CaptionFlags): Promise<number> {
  const dataset = paths.length === 1 && (await isDataset(paths[0], Boolean(flags.images || flags.split)));
  checkUsage(paths, flags, dataset);
  const tally: Tally = { captioned: 0, failed: 0, skipped: 0 };
  const { jobs, total, warnings } = await findJobs(paths, flags, dataset, () => tally.skipped++);
  const inputs = flags.manifest ? [flags.manifest] : [...paths, ...(flags.split ? [flags.split] : [])];
  const out = flags.out ? await ResultFile.open(flags.out, inputs, Boolean(flags.overwrite)) : undefined;
  const signal = interruptSignal();
  const progress = new Progress();
  for (const warning of warnings) progress.note(`warning: ${warning}`);
  try {
    for await (const outcome of runJobs(jobs, () => loadModel(flags, progress, signal, total), signal)) {
      progress.clear();
      tally["error" in outcome ? "failed" : "captioned"]++;
      if ("error" in outcome) progress.note(`error: ${outcome.error.message}`);
      else if (outcome.caption.review)
        progress.note(`review: ${outcome.file} has confidence ${outcome.caption.confidence}`);
      if (out) await out.write(resultLine(outcome));
      else {
        // A folder or glob always shows names, even with one image in it, so that a script sees one format.
        const named = paths.length !== 1 || paths[0] !== outcome.file;
        const text = flags.json ? resultLine(outcome) : plainLines(outcome, named);
        if (text && !(await printLine(text))) return tally.failed > 0 ? EXIT.failed : EXIT.done;
      }
      progress.inputs(tally.captioned + tally.failed, total);
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    progress.clear();
    await out?.close();
  }
  if (signal.aborted) return EXIT.interrupted;
  const several = tally.captioned + tally.failed > 1;
  if (out || tally.skipped > 0 || (several && tally.failed > 0)) progress.note(summary(tally, flags.out));
  return tally.failed > 0 ? EXIT.failed : EXIT.done;
}

function checkUsage(paths: readonly string[], flags: CaptionFlags, dataset: boolean): void {
  const faults: [unknown, string][] = [
    [!flags.manifest && paths.length === 0, 'Expected an image, a folder or --manifest. See "cutline caption --help"'],
    [flags.manifest && paths.length > 0, "Expected paths or --manifest, got both"],
    [flags.column && !flags.manifest && !dataset, "--column needs --manifest or a data set"],
    [(flags.images || flags.split) && !dataset, "--images and --split need one data set, given as the only path"],
    [flags.overwrite && !flags.out, "--overwrite needs --out"],
    [paths.indexOf("-") !== paths.lastIndexOf("-"), 'Expected "-" at most once: stdin holds one image'],
  ];
  const fault = faults.find(([holds]) => holds);
  if (fault) throw new CutlineError("invalid_argument", fault[1]);
}

async function findJobs(
  paths: readonly string[],
  flags: CaptionFlags,
  dataset: boolean,
  onSkip: () => void,
): Promise<Jobs> {
  const given: RawControls = Object.fromEntries(
    CONTROL_NAMES.filter((name) => flags[name] !== undefined).map((name) => [name, flags[name]]),
  );
  const controls = checked(given);
  if (flags.model) refuseUnsupported(await abilitiesOf(flags.model), controls);
  if (dataset) {
    const { datasetJobs } = await import("../bulk/dataset-jobs.js");
    const columns = parseDatasetColumns(flags.column ?? []);
    return datasetJobs(paths[0], { images: flags.images, split: flags.split, columns }, controls);
  }
  if (!flags.manifest) return { jobs: pathJobs(paths, controls, onSkip), warnings: [] };
  const { manifestJobs } = await import("../bulk/manifest-jobs.js");
  return manifestJobs(flags.manifest, parseColumnMap(flags.column ?? []), given);
}

async function loadModel(flags: CaptionFlags, progress: Progress, signal: AbortSignal, total?: number): Promise<Model> {
  const { openModel } = await import("../bulk/pool.js");
  // A manifest's rows may each have a language of their own, so there the captioner picks.
  const model = flags.model ?? (flags.manifest ? undefined : modelFor(flags.lang as Lang | undefined));
  const { cacheFeatures } = flags;
  return openModel(
    {
      ...{ ...engineOptions(flags), model, cacheFeatures, signal },
      onProgress: (download) => progress.download(download),
      onStatus: (message) => progress.note(message),
    },
    total,
  );
}

/** The caption, then each alternative. A failure has no line here, because it is on stderr. */
function plainLines(outcome: Outcome, named: boolean): string {
  if ("error" in outcome) return "";
  const name = named ? `${printable(outcome.file)}\t` : "";
  const captions = [outcome.caption, ...(outcome.caption.alternatives ?? [])];
  return captions.map(({ text }) => name + printable(text)).join("\n");
}

function summary({ captioned, failed, skipped }: Tally, out?: string): string {
  const counts = [`${captioned} captioned`];
  if (failed > 0) counts.push(`${failed} failed`);
  if (skipped > 0) counts.push(`${skipped} skipped (not images)`);
  return `${counts.join(", ")}.${out ? ` Results are in ${out}` : ""}`;
}
