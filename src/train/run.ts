import { createHash } from "node:crypto";
import { readdir, rm } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { isLeftover, writeAtomic } from "../core/atomic.js";
import { CutlineError, fileError, systemCode } from "../core/errors.js";
import { Random } from "../core/random.js";
import { CONFIG_FILE, modelFolder, readModelFolder, writeModelFolder } from "../models/folder.js";
import { withLock } from "../models/hub/lock.js";
import { checkOptions } from "../models/load-options.js";
import type { Tensors } from "../tensor/adamw.js";
import { adapterLearner, freshAdapter } from "./adapter-learner.js";
import { cardOf, LOSS_PLOT } from "./card.js";
import { type Checkpoint, firstCheckpoint, readCheckpoint, writeCheckpoint } from "./checkpoint.js";
import { type Examples, readExamples } from "./examples.js";
import { runLoop } from "./loop.js";
import { lossPlot } from "./loss-plot.js";
import { TRAIN_FIELDS, type TrainOptions, type TrainResult } from "./options.js";

const CHECKPOINT = "checkpoint.safetensors";
const DEFAULTS = { epochs: 3, batch: 3, rank: 16, freshRate: 1.5e-3, tuningRate: 6e-4 };

function digest(parts: Iterable<string | Float32Array>): string {
  const hash = createHash("sha256");
  for (const part of parts) hash.update(part);
  return hash.digest("hex").slice(0, 16);
}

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

async function startingPoint({
  from = "base",
  rank,
  seed = 0,
}: TrainOptions): Promise<{ rank: number; parameters: Tensors; fresh: boolean }> {
  const folder = modelFolder(from);
  if (!folder)
    return {
      rank: rank ?? DEFAULTS.rank,
      parameters: freshAdapter(rank ?? DEFAULTS.rank, new Random(seed)),
      fresh: true,
    };
  const saved = await readModelFolder(folder);
  if (rank !== undefined && rank !== saved.rank) {
    throw new CutlineError(
      "invalid_argument",
      `Expected ${saved.rank} for rank, as the model ${from} has, but received ${rank}`,
    );
  }
  return { ...saved, fresh: false };
}

function resume(path: string, first: Checkpoint): Checkpoint {
  const saved = readCheckpoint(path) ?? first;
  const changed = Object.keys(first.identity).filter((key) => saved.identity[key] !== first.identity[key]);
  if (changed.length === 0) return saved;
  throw new CutlineError(
    "invalid_argument",
    `${path} is from a run that differs in ${changed.join(", ")}. Repeat that run to finish it, or choose another folder`,
  );
}

function dataDigest({ train, dev }: Examples): string {
  return digest([...train, ...dev].map(({ hash, texts }) => JSON.stringify([hash, texts])));
}

export async function runTraining(data: string, options: TrainOptions): Promise<TrainResult> {
  checkOptions(options, TRAIN_FIELDS);
  if (typeof data !== "string" || !data || !options.out) {
    throw new CutlineError("invalid_argument", "Expected the path of a data set, and a folder to write as out");
  }
  const { out, minutes = Infinity, batch = DEFAULTS.batch, seed = 0, signal, onStatus } = options;
  await checkFolder(out);
  const { rank, parameters, fresh } = await startingPoint(options);
  const examples = await readExamples(data, options);
  const {
    rate = fresh ? DEFAULTS.freshRate : DEFAULTS.tuningRate,
    epochs = options.minutes ? Infinity : DEFAULTS.epochs,
  } = options;
  const images = examples.train.length;
  const budget = { steps: Math.ceil((epochs * images) / batch), seconds: minutes * 60 };
  const start = digest(Object.values(parameters).map((values) => values.data));
  const identity = { data: dataDigest(examples), "starting weights": start, batch, rate, seed };

  const work = async (): Promise<TrainResult> => {
    for (const name of (await checkFolder(out)).filter(isLeftover)) await rm(join(out, name));
    const path = join(out, CHECKPOINT);
    const state = resume(path, firstCheckpoint(identity, parameters));
    onStatus?.(
      state.step > 0
        ? `Resuming from step ${state.step}`
        : `Training on ${images} images, with ${examples.dev.length} for the dev loss`,
    );
    const save = async (): Promise<void> => {
      await writeCheckpoint(path, state);
      await writeAtomic(join(out, LOSS_PLOT), lossPlot(state));
    };
    const learner = await adapterLearner(state.parameters, options);
    await runLoop(
      { learner, examples, budget, batch, rate, seed, signal, onStep: options.onStep, save },
      state,
    ).finally(() => learner.close());

    const devLosses = state.devLosses.map(([, loss]) => Number(loss.toFixed(4)));
    const devLoss = devLosses.at(-1);
    if (devLoss !== undefined && devLoss > 1.05 * Math.min(...devLosses)) {
      onStatus?.("The dev loss rose toward the end, so the model overfits. Train for less time, or on more images");
    }
    const training = {
      data: basename(resolve(data)),
      from: basename(resolve(options.from ?? "base")),
      ...{ images, captions: examples.train.reduce((count, example) => count + example.texts.length, 0) },
      ...{
        steps: state.step,
        epochs: Number(((state.step * batch) / images).toFixed(2)),
        minutes: Number((state.seconds / 60).toFixed(1)),
      },
      ...{ batch, rate, seed, precision: options.precision ?? "int8", devLossBefore: devLosses[0], devLoss },
    };
    await writeAtomic(join(out, LOSS_PLOT), lossPlot(state));
    await writeModelFolder(out, { rank, parameters: state.parameters, training }, cardOf(training));
    await rm(path, { force: true });
    return { out, steps: state.step, images, devLoss };
  };
  return withLock(join(out, ".training"), work, signal);
}
