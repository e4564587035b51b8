import { add, matmul, mul } from "../tensor/arithmetic.js";
import { gelu, logSoftmax, relu } from "../tensor/layers.js";
import { concat, gather, reshape } from "../tensor/shaping.js";
import { constant, sizeOf, type Tensor } from "../tensor/tensor.js";
import { EMBEDDING, REGION, Shapes, SUMMARY_GAIN, Transformer } from "./transformer.js";

// LaBERT (Deng et al., 2020): an image's regions and a caption's slots form one stream, with full attention.

/** A slot is embedded with this many tokens, its own in the middle. Attention is slow to learn who is next to whom. */
export const WINDOW = 5;

/** A token that stands near a slot has a learned logit added there: this, plus a gain times its parameter. */
const REPEAT = { logit: -2, gain: 4 };

/** The length levels that saved weights have an embedding for. */
const LEVELS = 13;

/** Each slot of each level has a logit of its own for the end, which is token 0. No level has more slots than this. */
export const MOST_SLOTS = 10 * LEVELS + 1;
const END_GAIN = 12;

export interface LabertSize {
  readonly width: number;
  readonly heads: number;
  /** The width inside each feed-forward block. */
  readonly hidden: number;
  readonly layers: number;
  /** It has BERT's design, and so can take its weights: learned positions, GELU, and a norm after each block. */
  readonly bert?: boolean;
}

/** An image in the network's width. It is the same in every pass of a refinement. */
export interface ImageEmbedding {
  /** [batch, regions, width] */
  readonly image: Tensor;
  /** [batch, 1, width]: the whole image. */
  readonly summary: Tensor;
}

export interface SlotInputs {
  /** [batch × slots × WINDOW] */
  readonly windows: Tensor;
  /** [batch × slots] */
  readonly positions: Tensor;
  /** [1]: the level of the whole batch, from 0. */
  readonly level: Tensor;
  /** [batch, 1, regions + slots, regions + slots] */
  readonly mask: Tensor;
  /** The places in the stream whose tokens are wanted. */
  readonly asked: Tensor;
  /** For each of them, its level from 0 times `MOST_SLOTS`, plus its slot. */
  readonly places: Tensor;
  /** [asked, tokens]: 1 for the tokens that stand near each of them, and otherwise 0. */
  readonly near: Tensor;
}

export function labertShapes({ width, hidden, layers, bert }: LabertSize, tokens: number): Record<string, number[]> {
  const shapes = new Shapes(width);
  shapes.linear("regions.features", EMBEDDING, width);
  shapes.linear("regions.geometry", REGION - EMBEDDING, width);
  shapes.linear("summary", EMBEDDING, width);
  Object.assign(shapes.all, { "tokens.weight": [tokens, width], "levels.weight": [LEVELS, width] });
  shapes.linear("window", WINDOW * width, width);
  for (let layer = 0; layer < layers; layer++) {
    shapes.block(`layers.${layer}.self`, 3 * width, width);
    shapes.block(`layers.${layer}.mlp`, hidden, hidden);
  }
  if (bert) {
    shapes.all["positions.weight"] = [MOST_SLOTS, width];
    shapes.norm("embedding.norm");
    shapes.linear("transform", width, width);
  }
  shapes.norm("norm");
  shapes.head(tokens);
  shapes.all["repeats.bias"] = [tokens];
  shapes.all["ends.bias"] = [LEVELS * MOST_SLOTS, 1];
  return shapes.all;
}

export class Labert extends Transformer<LabertSize> {
  protected override place(x: Tensor, positions: Tensor): Tensor {
    return this.size.bert ? add(x, this.embed(positions, "positions")) : super.place(x, positions);
  }

  protected override block(x: Tensor, name: string, middle: (x: Tensor) => Tensor): Tensor {
    if (!this.size.bert) return super.block(x, name, middle);
    return this.norm(add(x, this.linear(middle(this.linear(x, `${name}.in`)), `${name}.out`)), `${name}.norm`);
  }

  /** `regions` is [batch, regions, REGION], and `whole` [batch, REGION]. */
  embedImage(regions: Tensor, whole: Tensor): ImageEmbedding {
    const { width } = this.size;
    const [features, geometry] = this.standardise(reshape(regions, ["batch*regions", REGION]));
    const fused = add(this.linear(features, "regions.features"), this.linear(geometry, "regions.geometry"));
    const summary = mul(this.linear(this.standardise(whole)[0], "summary"), SUMMARY_GAIN);
    return {
      image: reshape(fused, ["batch", "regions", width], regions),
      summary: reshape(summary, ["batch", 1, width]),
    };
  }

  /** Log-probabilities, [asked, tokens]. */
  fill(
    { windows, positions, level, mask, asked, places, near }: SlotInputs,
    { image, summary }: ImageEmbedding,
  ): Tensor {
    const { width, layers, bert } = this.size;
    const read = this.linear(reshape(this.embed(windows), ["batch*slots", WINDOW * width]), "window");
    const slots = reshape(this.place(read, positions), ["batch", "slots", width], image);
    const text = add(slots, add(summary, gather(this.parameters["levels.weight"], level)));

    let x = reshape(concat([image, text], 1), ["batch*stream", width]);
    if (bert) x = this.norm(x, "embedding.norm");
    for (let layer = 0; layer < layers; layer++) {
      x = this.block(x, `layers.${layer}.self`, (all) => this.attend(...this.queriesAndRest(all), mask));
      // After the last attention, no place needs another.
      x = this.block(layer === layers - 1 ? gather(x, asked) : x, `layers.${layer}.mlp`, bert ? gelu : relu);
    }
    if (bert) x = gelu(this.linear(x, "transform"));
    const repeats = add(mul(this.parameters["repeats.bias"], REPEAT.gain), REPEAT.logit);
    const end = constant({ data: new Float32Array(sizeOf(near, 1)).fill(END_GAIN, 0, 1), shape: [1, sizeOf(near, 1)] });
    const ends = matmul(gather(this.parameters["ends.bias"], places), end);
    return logSoftmax(add(add(this.head(this.norm(x, "norm")), ends), mul(near, repeats)));
  }
}
