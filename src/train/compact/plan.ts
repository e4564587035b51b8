import { isDeepStrictEqual } from "node:util";
import { CutlineError } from "../../core/errors.js";
import { CHOICES, type Design, FIRST_TAGS, MOST_TAGS, SIZES } from "../../models/compact/design.js";
import { readCompact, type SavedCompact, type SavedNetwork } from "../../models/compact/folder.js";
import { type ImageSize, TOWER_SIZE } from "../../models/compact/tower.js";
import { familyOf } from "../../models/registry.js";
import { FIRST_SIGNALS } from "../../models/signals.js";
import type { Starts } from "../checkpoint.js";
import { refuseChange, type TrainOptions } from "../options.js";

/** What the options say about the model to make, before any data is read. */
export interface Plan {
  readonly design: Design;
  readonly imageSize: ImageSize;
  /** The writer to go on from. */
  readonly start?: SavedNetwork;
  /** A first stage taken from another model. */
  readonly predictor?: SavedNetwork;
}

function refusal(message: string): CutlineError {
  return new CutlineError("invalid_argument", message);
}

async function compactModel(model: string, option: string, starts: Starts): Promise<SavedCompact> {
  const folder = starts.folderOf(model);
  const family = folder && (await familyOf(folder));
  if (family === "labert") throw refusal(`Expected an encoder-decoder for ${option}, but ${model} is a LaBERT`);
  if (folder && family === "encoder-decoder") return readCompact(folder);
  throw refusal(`Expected a model of the compact family for ${option}, but received ${model}`);
}

/** The network of `lender` that makes skeletons, and their type. */
function firstStage(
  lender: SavedCompact,
  name: string,
  asked?: Design["skeletonType"],
): [SavedNetwork, Design["skeletonType"]] {
  const { design } = lender.writer;
  const drafts = !design.alwaysPlans && design.languages.includes("en");
  if (drafts && (asked === "caption" || design.conditioning === "none") && (asked ?? "caption") === "caption") {
    return [lender.writer, "caption"];
  }
  if (design.conditioning === "none")
    throw refusal(
      `The model ${name} predicts no skeletons. It can lend only English captions, as skeletonType "caption"`,
    );
  if (asked && asked !== design.skeletonType) {
    throw refusal(
      `Expected ${design.skeletonType} for skeletonType, as the model ${name} predicts, but received ${asked}`,
    );
  }
  return [lender.predictor ?? lender.writer, design.skeletonType];
}

/** A model without skeletons may be taught them, since that takes no new weights. A classifier would. */
function refuseRedesign(options: TrainOptions, design: Design): void {
  const size = Object.entries(SIZES).find(([, each]) => isDeepStrictEqual(each, design.size))?.[0];
  refuseChange(options, "size", size);
  const settled = design.conditioning === "none" ? [] : (["conditioning", "attention", "skeletonType"] as const);
  for (const name of [...settled, "predictor", "controls"] as const) refuseChange(options, name, design[name]);
}

function refuseMisfits(options: TrainOptions, { conditioning, skeletonType }: Design, borrows: boolean): void {
  const given = (...names: (keyof TrainOptions)[]): string | undefined => names.find((name) => options[name]);
  const needless =
    conditioning === "none" && given("skeletonType", "predictor", "skeletonsFrom", "unpaired", "minFrequency");
  if (needless) throw refusal(`${needless} needs a skeleton, and conditioning "none" has none`);
  if (options.attention && !/encoding/.test(conditioning)) {
    throw refusal(`attention needs conditioning "encoding" or "autoencoding", but it is "${conditioning}"`);
  }
  if (options.predictor && borrows)
    throw refusal("predictor does not apply where the skeletons come from another model");
  if (options.predictor === "classification" && skeletonType === "caption") {
    throw refusal('predictor "classification" cannot make skeletons of the type "caption"');
  }
  if (options.boxes && options.unpaired) throw refusal("boxes need images, and unpaired training reads none");
}

export async function planOf(options: TrainOptions, starts: Starts): Promise<Plan> {
  const from = options.from === undefined || options.from === "base" ? undefined : options.from;
  const saved = from === undefined ? undefined : await compactModel(from, "from", starts);
  const old = saved?.writer.design;
  if (old) refuseRedesign(options, old);
  if (saved) refuseChange(options, "imageSize", saved.imageSize);

  if (old && old.languages.length > 1 && !options.languages) {
    throw refusal(`The model ${from} writes ${old.languages.join(", ")}. Say which are in the data with languages`);
  }
  const languages = [...new Set(options.languages ?? [old?.languages[0] ?? "en"])];
  const conditioning = options.conditioning ?? old?.conditioning ?? CHOICES.conditioning[0];
  const unpaired = options.unpaired ?? old?.unpaired ?? false;
  const controls = old?.controls ?? options.controls ?? true;
  // A first stage is learned from images with English captions. In other languages English is only the pivot.
  const needsLender = unpaired || String(languages) !== "en" || saved?.predictor !== undefined;
  const lender = options.skeletonsFrom ?? (needsLender ? (from ?? "compact") : undefined);
  const asked = options.skeletonType ?? (old?.conditioning === "none" ? undefined : old?.skeletonType);
  const lent = lender && conditioning !== "none" ? await compactModel(lender, "skeletonsFrom", starts) : undefined;
  const [predictor, skeletonType = CHOICES.skeletonType[0]] =
    lender && lent ? firstStage(lent, lender, asked) : [undefined, asked];
  const imageSize = saved?.imageSize ?? options.imageSize ?? lent?.imageSize ?? TOWER_SIZE;
  if (lent && lent.imageSize !== imageSize) {
    throw refusal(`The skeletons of ${lender} need an imageSize of ${lent.imageSize}, but it is ${imageSize}`);
  }
  const own = predictor || conditioning === "none" ? undefined : (old?.predictor ?? options.predictor ?? "generation");

  const design: Design = {
    size: old?.size ?? SIZES[options.size ?? "small"],
    conditioning,
    attention: options.attention ?? old?.attention ?? CHOICES.attention[0],
    skeletonType,
    predictor: own,
    alwaysPlans: conditioning !== "none" && (own !== "generation" || !controls || skeletonType === "caption"),
    unpaired,
    controls,
    echoes: controls,
    // A network that goes on in other languages forgets those that it is no longer shown.
    languages,
    languageTags: [...new Set([...(old?.languageTags ?? FIRST_TAGS), ...languages])],
    signals: old?.signals ?? [...FIRST_SIGNALS],
  };
  if (design.languageTags.length > MOST_TAGS) throw refusal(`A compact model has room for ${MOST_TAGS} languages`);
  refuseMisfits(options, design, predictor !== undefined);
  return { design, imageSize, start: saved?.writer, predictor };
}
