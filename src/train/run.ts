import { readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { checkOptions } from "../captioner/load-options.js";
import { isLeftover, writeAtomic } from "../core/atomic.js";
import { CutlineError, fileError, systemCode } from "../core/errors.js";
import { CONFIG_FILE } from "../models/folder.js";
import { withLock } from "../models/hub/lock.js";
import { familyOf } from "../models/registry.js";
import { checkDevice } from "../tensor/runtime.js";
import { adapterCurriculum } from "./adapter/curriculum.js";
import { devLossesOf, LOSS_PLOT, lossPlot, recordOf } from "./card.js";
import {
  type Checkpoint,
  digest,
  FIRST_DEFAULT,
  firstCheckpoint,
  readCheckpoint,
  Starts,
  writeCheckpoint,
} from "./checkpoint.js";
import { compactCurriculum } from "./compact/curriculum.js";
import { type Examples, nounFor } from "./examples.js";
import { bertNamed } from "./labert/bert.js";
import { labertCurriculum } from "./labert/curriculum.js";
import type { Curriculum } from "./learner.js";
import { runLoop } from "./loop.js";
import {
  refuseChange,
  refuseNeedless,
  refuseOtherFamily,
  TRAIN_FIELDS,
  type TrainOptions,
  type TrainResult,
} from "./options.js";
import { balancedOrder, shuffledOrder } from "./schedule.js";
import { type Outline, runStages } from "./stages.js";
import { translatorCurriculum } from "./translator/curriculum.js";

const CHECKPOINT = "checkpoint.safetensors";
/** What the option `family` calls each kind of model folder. */
const FAMILY_OPTION = {
  "smolvlm-adapter": "adapter",
  "encoder-decoder": "compact",
  labert: "compact",
  translator: "translator",
} as const;
const LABERT_ONLY = ["endLogit", "leftToRight"] as const;
const START = "starting weights";

/** Training may begin in a new or empty folder, or go on in one that has a checkpoint. It never replaces a user's files. */
async function checkFolder(out: string): Promise<string[]> {
  const names = await readdir(out).catch((error: unknown): string[] => {
    if (systemCode(error) === "ENOENT") return [];
    throw fileError("write", out, error);
  });
  const visible = names.filter((name) => !name.startsWith("."));
  if (visible.length === 0 || names.includes(CHECKPOINT)) return names;
  const cause = names.includes(CONFIG_FILE)
    ? "it already holds a finished model"
    : `it is not empty (it has ${visible[0]})`;
  throw new CutlineError("file_unwritable", `Cannot train into ${out}: ${cause}. Choose another folder`);
}

async function curriculumOf(data: string, options: TrainOptions, starts: Starts): Promise<Curriculum> {
  const bert = bertNamed(options.from);
  const folder = bert ? undefined : starts.folderOf(options.from ?? "base");
  const start = bert ? "labert" : folder && (await familyOf(folder));
  const inherited = start && FAMILY_OPTION[start];
  if (inherited) refuseChange(options, "family", inherited);
  const family = inherited || options.family || (options.unpaired || options.network ? "compact" : "adapter");
  refuseOtherFamily(options, family);
  if (family === "translator") return translatorCurriculum(data, options, folder);
  if (options.network === "labert" || start === "labert") return labertCurriculum(data, options, starts);
  const misfit = LABERT_ONLY.find((name) => options[name] !== undefined);
  if (misfit) throw new CutlineError("invalid_argument", `${misfit} needs the network "labert"`);
  return (family === "compact" ? compactCurriculum : adapterCurriculum)(data, options, starts);
}

function resume(path: string, identity: Checkpoint["identity"], { from }: TrainOptions): Checkpoint | undefined {
  const saved = readCheckpoint(path);
  if (from === "default" && saved?.identity[START] === FIRST_DEFAULT) saved.identity[START] = identity[START];
  const changed = Object.keys({ ...identity, ...saved?.identity }).filter(
    (key) => saved && saved.identity[key] !== identity[key],
  );
  if (changed.length === 0) return saved;
  throw new CutlineError(
    "invalid_argument",
    `${path} is from a run that differs in ${changed.join(", ")}. Repeat that run to finish it, or choose another folder`,
  );
}

/** Only the options that were given, so that a run without them has the identity that it had in every release. */
function samplingOf({ smoothness, scoringShare, balanceLevels }: TrainOptions): Checkpoint["identity"] {
  const given = Object.entries({ smoothness, scoringShare, balanceLevels: balanceLevels && "true" });
  return Object.fromEntries(given.filter(([, value]) => value)) as Checkpoint["identity"];
}

function dataDigest({ train, dev }: Examples): string {
  return digest(
    [...train, ...dev].map(({ hash, texts, extended, stated }) =>
      JSON.stringify([hash, texts, ...(extended ?? stated ?? [])]),
    ),
  );
}

/** A run with no extended data has one stage. */
async function runSingle(outline: Outline, state: Checkpoint): Promise<Checkpoint> {
  const { curriculum, examples, options, seed } = outline;
  const order = (options.balanceLevels ? balancedOrder : shuffledOrder)(examples.train, seed);
  const learner = await curriculum.learner(state.parameters);
  await runLoop({ ...outline, learner, order }, state).finally(() => learner.close());
  return state;
}

export async function runTraining(data: string, options: TrainOptions): Promise<TrainResult> {
  checkOptions(options, TRAIN_FIELDS);
  if (typeof data !== "string" || !data || !options.out) {
    throw new CutlineError("invalid_argument", "Expected the path of a data set, and a folder to write as out");
  }
  await checkDevice(options);
  refuseNeedless(options);
  const { out, minutes = Infinity, seed = 0, signal, onStatus } = options;
  await checkFolder(out);
  const path = join(out, CHECKPOINT);
  const starts = new Starts(out, options.from === "default" && readCheckpoint(path)?.identity[START] === FIRST_DEFAULT);
  const curriculum = await curriculumOf(data, options, starts);
  const { examples, parameters, defaults, settings } = curriculum;
  const {
    batch = defaults.batch,
    rate = defaults.rate,
    epochs = options.minutes ? Infinity : defaults.epochs,
  } = options;
  const images = examples.train.length;
  const budget = { steps: Math.ceil((epochs * images) / batch), seconds: minutes * 60 };
  const start = digest(Object.values(parameters).map((values) => values.data));
  const identity = {
    data: dataDigest(examples),
    [START]: start,
    batch,
    rate,
    seed,
    ...settings,
    ...samplingOf(options),
  };

  const work = async (): Promise<TrainResult> => {
    for (const name of (await checkFolder(out)).filter(isLeftover)) await rm(join(out, name));
    const first = resume(path, identity, options) ?? firstCheckpoint(identity, parameters);
    await starts.keep();
    for (const model of await starts.outdated()) {
      onStatus?.(`This run was begun with an earlier release of the model ${model}, and goes on from that`);
    }
    onStatus?.(
      first.step > 0 || first.stage
        ? `Resuming from step ${first.step}`
        : `Training on ${images} ${nounFor(examples.train)}, with ${examples.dev.length} for the dev loss`,
    );
    const save = async (state: Checkpoint): Promise<void> => {
      await writeCheckpoint(path, state);
      await writeAtomic(join(out, LOSS_PLOT), await lossPlot(state));
    };
    const outline = { curriculum, options, examples, budget, batch, rate, seed, signal, onStep: options.onStep, save };
    const state = await (options.extended ? runStages : runSingle)(outline, first);

    const devLosses = devLossesOf(state);
    const devLoss = devLosses.at(-1);
    if (devLoss !== undefined && devLoss > 1.05 * Math.min(...devLosses)) {
      onStatus?.("The dev loss rose toward the end, so the model overfits. Train for less time, or on more images");
    }
    await writeAtomic(join(out, LOSS_PLOT), await lossPlot(state));
    await curriculum.write(out, state.parameters, recordOf(data, options, examples, state));
    await rm(path, { force: true });
    await starts.discard();
    return { out, steps: state.step, images, devLoss };
  };
  return withLock(join(out, ".training"), work, signal);
}
