import type { TrainOptions } from "../../src/index.js";

export const PHOTOS = 15_000;
export const MIN_FREQUENCY = 5;
export const SETTINGS = {
  family: "compact",
  size: "tiny",
  imageSize: 160,
  controls: false,
  vocabulary: 2000,
  batch: 64,
} as const;

/** Each photo's five COCO captions, or one web-like caption. */
export const CORPORA = ["web", "clean"] as const;
export type Corpus = (typeof CORPORA)[number];

export const CONDITIONINGS = ["encoding", "decoding", "autoencoding"] as const;

/** `from` and `skeletonsFrom` name other runs. */
export interface Run
  extends Pick<TrainOptions, "conditioning" | "from" | "skeletonsFrom" | "unpaired" | "epochs" | "rate"> {
  readonly corpus: Corpus;
}

/** SkeDecoding predicts its own skeleton, as in the paper. That network is then the first stage of the other two. */
function fourWays(shared: Run): Record<string, Run> {
  const { corpus } = shared;
  const skeletonsFrom = `${corpus}-decoding`;
  return {
    [`${corpus}-none`]: { ...shared, conditioning: "none" },
    [`${corpus}-decoding`]: { ...shared, conditioning: "decoding" },
    [`${corpus}-encoding`]: { ...shared, conditioning: "encoding", skeletonsFrom },
    [`${corpus}-autoencoding`]: { ...shared, conditioning: "autoencoding", skeletonsFrom },
  };
}

/** The clean captions are five times as many, so their four networks share their first epochs. */
export const START = "clean-start";

/** In the order in which they are run: the main claim first. */
export const RUNS: Record<string, Run> = {
  ...fourWays({ corpus: "web", epochs: 4, rate: 0.004 }),
  [START]: { corpus: "clean", conditioning: "none", epochs: 3, rate: 0.004 },
  ...fourWays({ corpus: "clean", from: START, epochs: 1, rate: 0.0015 }),
  unpaired: { corpus: "clean", conditioning: "encoding", from: "clean-encoding", unpaired: true, epochs: 0.3 },
};
