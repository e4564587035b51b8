import { CutlineError } from "../core/errors.js";
import type { CaptionFlags } from "./caption.js";

/** The flag, if any, that writes beside the images or into them. */
export function besideFlag({ sidecar, writeMetadata }: CaptionFlags): string | undefined {
  return sidecar ? "--sidecar" : writeMetadata ? "--write-metadata" : undefined;
}

/** Refuses flags that do not go together. */
export function checkUsage(paths: readonly string[], flags: CaptionFlags, dataset: boolean): void {
  const beside = besideFlag(flags);
  const faults: [unknown, string][] = [
    [!flags.manifest && paths.length === 0, 'Expected an image, a folder or --manifest. See "cutline caption --help"'],
    [flags.manifest && paths.length > 0, "Expected paths or --manifest, got both"],
    [(flags.images || flags.split) && !dataset, "--images and --split need one data set, given as the only path"],
    [flags.overwrite && !flags.out, `--overwrite needs --out${beside ? ". Did you mean --existing overwrite?" : ""}`],
    [flags.format && !flags.out, "--format needs --out"],
    [flags.sidecarExt && !flags.sidecar, "--sidecar-ext needs --sidecar"],
    [flags.existing && !beside, "--existing needs --sidecar or --write-metadata"],
    [beside && paths.includes("-"), `${beside} needs images that are files, and "-" is stdin`],
    [flags.writeMetadata && flags.enforce === false, "--write-metadata has a limit to keep, which --no-enforce lifts"],
    [
      flags.queue && (flags.device || flags.cacheFeatures),
      "--queue runs no model here: drop --device and --cache-features",
    ],
    [paths.indexOf("-") !== paths.lastIndexOf("-"), 'Expected "-" at most once: stdin holds one image'],
  ];
  const fault = faults.find(([holds]) => holds);
  if (fault) throw new CutlineError("invalid_argument", fault[1]);
}
