import { type DecoderInputs, type EncoderInputs, REGION } from "../../networks/encoder-decoder.js";
import type { Tensors } from "../../tensor/optimisers.js";
import type { Feeds } from "../../tensor/runtime.js";
import { input, stackRows, type Values } from "../../tensor/tensor.js";
import { REPEAT_GAIN } from "../signals.js";
import { HIDDEN } from "../token-tree.js";
import { type Design, signalCount } from "./design.js";
import { NOTHING, type Slot } from "./script.js";

/** What the encoder reads for one row of a batch. */
export interface Scene {
  /** [regions, REGION] */
  readonly features: Values;
  readonly words: readonly number[];
}

/** Stands in for the image where there is only text: the mean of all images, with no size. */
export function blankImage(parameters: Tensors): Values {
  return stackRows([parameters["features.centre"].data], REGION);
}

/** A token is told of at most three that would repeat, where the network has learned to heed them. */
function repeatsOf({ echoes }: Design): number[] {
  return echoes ? [0, 1, 2] : [];
}

export const ENCODER_INPUTS: EncoderInputs = {
  regions: input("regions", ["batch", "regions", REGION]),
  words: input("words", ["batch*words"], "int32"),
  positions: input("wordPositions", ["batch*words"], "int32"),
  mask: input("encoderMask", ["batch", 1, "slots", "slots"]),
};

export function decoderInputs(design: Design): DecoderInputs {
  return {
    tokens: input("tokens", ["batch*length"], "int32"),
    positions: input("positions", ["batch*length"], "int32"),
    wanted: input("wanted", ["batch*length"], "int32"),
    repeats: repeatsOf(design).map((at) => ({
      tokens: input(`repeat.${at}`, ["batch*length"], "int32"),
      gains: input(`repeat.${at}.gain`, ["batch*length", 1]),
    })),
    signals: input("signals", ["batch*length", signalCount(design)]),
    mask: input("mask", ["batch", 1, "length", "seen"]),
    memoryMask: input("memoryMask", ["batch", 1, "length", "slots"]),
    asked: input("asked", ["rows"], "int32"),
  };
}

export function indices(values: readonly number[]): Values<Int32Array> {
  return { data: Int32Array.from(values), shape: [values.length] };
}

/** Scenes are padded to one count of regions and one of words. For each, a mask that hides its padding. */
function layout(scenes: readonly Scene[]): { regions: number; words: number; visible: Float32Array[] } {
  const regions = Math.max(...scenes.map(({ features }) => features.shape[0]));
  const words = Math.max(...scenes.map((scene) => scene.words.length));
  const visible = scenes.map((scene) =>
    new Float32Array(regions + words)
      .fill(HIDDEN)
      .fill(0, 0, scene.features.shape[0])
      .fill(0, regions, regions + scene.words.length),
  );
  return { regions, words, visible };
}

/** Regions attend to regions and words. With text as side, words attend only to each other. */
export function encoderFeeds(scenes: readonly Scene[], { attention }: Design): Feeds {
  const { regions, words, visible } = layout(scenes);
  const slots = regions + words;
  const masks = visible.flatMap((all) => {
    const forWords = attention === "text-as-side" ? all.slice().fill(HIDDEN, 0, regions) : all;
    return Array.from({ length: slots }, (_, slot) => (slot < regions ? all : forWords));
  });
  const places = [...Array(words).keys()];
  const images = scenes.map(({ features }) => features.data);
  return {
    regions: { ...stackRows(images, regions * REGION), shape: [scenes.length, regions, REGION] },
    words: indices(scenes.flatMap((scene) => places.map((place) => scene.words[place] ?? NOTHING))),
    wordPositions: indices(scenes.flatMap(() => places)),
    encoderMask: { ...stackRows(masks, slots), shape: [scenes.length, 1, slots, slots] },
  };
}

/** The decoder's inputs but `mask` and `asked`. `slots` has as many for each scene, and a gap in it is padding. */
export function decoderFeeds(scenes: readonly Scene[], slots: readonly (Slot | undefined)[], design: Design): Feeds {
  const { regions, words, visible } = layout(scenes);
  const length = slots.length / scenes.length;
  const masks = slots.map((_, at) => visible[Math.floor(at / length)]);
  const signals = slots.map((slot) => slot?.signals ?? []);
  const repeats = repeatsOf(design).flatMap((at) => {
    const tokens = slots.map((slot) => slot?.repeats[at]);
    const gains = Float32Array.from(tokens, (token) => (token === undefined ? 0 : REPEAT_GAIN));
    return [
      [`repeat.${at}`, indices(tokens.map((token) => token ?? NOTHING))],
      [`repeat.${at}.gain`, { data: gains, shape: [slots.length, 1] }],
    ];
  });
  return {
    ...Object.fromEntries(repeats),
    tokens: indices(slots.map((slot) => slot?.token ?? NOTHING)),
    positions: indices(slots.map((slot) => slot?.position ?? 0)),
    wanted: indices(slots.map((slot) => slot?.wanted ?? NOTHING)),
    signals: stackRows(signals, signalCount(design)),
    memoryMask: { ...stackRows(masks, regions + words), shape: [scenes.length, 1, length, regions + words] },
  };
}
