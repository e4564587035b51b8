import { existsSync } from "node:fs";
import { basename } from "node:path";
import type { Controls } from "../../controls/controls.js";
import { isLeftover } from "../../core/atomic.js";
import { isRegularFile, unwritable } from "../../io/disk.js";
import { precisionOf } from "../../models/engine.js";
import { cacheRoot } from "../../models/hub/cache.js";
import { candidatesFor, isShipped, modelDigest } from "../../models/registry.js";
import { route } from "../../models/route.js";
import { type Destination, DestinationWriter, Journal } from "./destination.js";
import type { Format } from "./formats/format.js";
import { formatName } from "./formats/names.js";
import { FORMATS } from "./formats/open.js";
import { type BatchOptions, metadataFieldsOf, writesXmpSidecars } from "./options.js";
import { realPath } from "./real-paths.js";
import type { ResultFile } from "./result-file.js";
import type { Fields } from "./result-line.js";
import { besideOutput, type Settings, spelledControls } from "./resume/record.js";
import { earlierJournals } from "./resume/upgrade.js";
import { sidecarExtension, sidecars } from "./sidecars.js";

/** The files that a run writes. */
export interface Files {
  out?: ResultFile;
  /** Gives new ones, for one pass over the jobs. A pass that only counts has no use for `warn`. */
  writers(warn?: (message: string) => void): DestinationWriter[];
  /** Whether a file among the images is one of the run's own, and so no news. */
  owns(path: string): boolean;
  close(): Promise<void>;
}

/** Refuses outputs that cannot be written or continued. `fields` are the names of those that pass through. */
export async function openFiles(
  paths: readonly string[],
  options: BatchOptions,
  controls: Controls,
  fields: readonly string[],
  warn: (message: string) => void,
): Promise<Files> {
  const { out: path, overwrite, existing = "skip" } = options;
  const format = path === undefined ? undefined : formatName(path, options.format);
  const extension = options.sidecar ? sidecarExtension(options.sidecarExt ?? ".txt", path) : undefined;
  const settings = await settingsOf(options, controls);
  const sources = options.manifest ? [options.manifest] : paths;
  const inputs = options.split ? [options.split] : [];
  const destinations: Destination[] = [];
  const textSidecars = extension !== undefined && !writesXmpSidecars(options);
  if (textSidecars) destinations.push(sidecars(extension, existing, [...sources, ...inputs, ...(path ? [path] : [])]));
  const { weights, multilingual, precision } = settings;
  // To overwrite an earlier model's caption does no harm, but to add a second beside it would.
  const inherited = existing === "overwrite" ? [] : earlierJournals(settings);
  const journal = await Journal.open(cacheRoot(options.cacheDir), [weights, multilingual, precision], inherited);
  const [lang] = route(await candidatesFor(options), controls).languages;

  const sampled = (controls.count ?? controls.topP ?? controls.seed) !== undefined;
  const hasLines = textSidecars && controls.count !== undefined;
  if (sampled && !hasLines && (format ? format === "hf" || format === "coco" : !options.json)) {
    warn("these outputs hold one caption for each input, so the sampled alternatives are left out");
  }
  if (path && format === "hf" && basename(path) !== "metadata.jsonl") {
    warn(`Hugging Face will find ${path} only under the name metadata.jsonl`);
  }
  for (const where of ["sidecar", "image"] as const) {
    const wanted = metadataFieldsOf(options)[where];
    if (wanted.length > 0) destinations.push(await (await import("./metadata.js")).metadata(wanted, where, warn));
  }
  let out: ResultFile | undefined;
  if (path && format) {
    if (overwrite)
      await refuseForeign(
        path,
        FORMATS[format](path, fields, () => undefined),
      );
    const { ResultFile } = await import("./result-file.js");
    const given = {
      sources,
      inputs,
      overwrite,
      warn,
      shipped: isShipped(settings.model),
      settings: { format, ...settings },
    };
    out = await ResultFile.open(path, { ...given, format: FORMATS[format](path, fields, warn) });
  }
  const own = path ? [path, besideOutput(path, "run"), besideOutput(path, "lock")].map((file) => basename(file)) : [];
  return {
    out,
    writers: (warn = (): void => undefined): DestinationWriter[] =>
      destinations.map(
        (destination) => new DestinationWriter(destination, { existing, lang, journal, hasRows: Boolean(out), warn }),
      ),
    owns: (file): boolean =>
      own.includes(basename(file)) || isLeftover(basename(file)) || Boolean(extension && file.endsWith(extension)),
    async close(): Promise<void> {
      out?.close();
      for (const destination of destinations) await destination.close?.();
    },
  };
}

/**
 * `--overwrite` replaces results, which are known by their record or their first row, and no other file. A name and a
 * text alone do not show that, since a user's own captions have them too.
 */
async function refuseForeign(path: string, format: Format): Promise<void> {
  if (!isRegularFile(path) || existsSync(besideOutput(realPath(path), "run"))) return;
  let first: Fields | undefined;
  const readable = await format
    .read(({ fields }) => {
      first ??= fields;
    })
    .then(
      () => true,
      () => false,
    );
  if (first ? "error" in first || ("confidence" in first && "model" in first) : readable) return;
  throw unwritable(path, "nothing shows that it holds cutline's results. Remove it, or choose another name");
}

/** What decides the captions of this run, found without loading a model. */
export async function settingsOf(options: BatchOptions, controls: Controls): Promise<Omit<Settings, "format">> {
  const candidates = await candidatesFor(options);
  // A manifest's rows may each go to another model.
  const [model, ...others] = options.manifest ? candidates : [route(candidates, controls)];
  return {
    model: options.model ?? model.name,
    weights: await modelDigest(model),
    multilingual: (await Promise.all(others.map(modelDigest))).join() || undefined,
    precision: precisionOf(options),
    template: options.template,
    controls: spelledControls(controls),
  };
}
