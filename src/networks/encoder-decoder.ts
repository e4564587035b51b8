import { add, flip, matmul, mul, sub } from "../tensor/arithmetic.js";
import { attendInBatches } from "../tensor/attention.js";
import { layerNorm, logSoftmax, relu } from "../tensor/layers.js";
import { concat, gather, reshape, split } from "../tensor/shaping.js";
import { constant, sizeOf, type Tensor } from "../tensor/tensor.js";

// The skeleton paper's transformer (Chandu et al., 2020). Its variants differ only in what they are fed: whether the
// encoder gets a skeleton, who may attend to whom there, and whether the decoder's text starts with one.
// Tokens lie flat, as [batch × length, width], and only attention sees the batch.

/** A region's features are SigLIP's embedding, then its corners and area. */
export const EMBEDDING = 768;
export const REGION = EMBEDDING + 5;
export const MAX_POSITIONS = 512;

/** The whole image is added to every token, quietly enough not to drown it. */
const SUMMARY_GAIN = 0.25;

export interface Size {
  readonly width: number;
  readonly heads: number;
  /** The width inside each feed-forward block. */
  readonly hidden: number;
  readonly encoderLayers: number;
  readonly decoderLayers: number;
}

/** How many of each the network tells apart. */
export interface Counts {
  readonly tokens: number;
  readonly signals: number;
  /** Lemmas for multi-label classification. */
  readonly labels: number;
}

export interface EncoderInputs {
  /** [batch, regions, REGION], the whole image first. */
  readonly regions: Tensor;
  /** The skeleton's tokens and their positions, [batch × words]. */
  readonly words: Tensor;
  readonly positions: Tensor;
  /** [batch, 1, regions + words, regions + words] */
  readonly mask: Tensor;
}

/** What the decoder needs of an image. */
export interface Memory {
  /** [batch, width]: the whole image. */
  readonly summary: Tensor;
  /** For each decoder layer, its keys beside its values: [batch × slots, 2 × width]. */
  readonly layers: readonly Tensor[];
}

export interface DecoderInputs {
  /** These three are [batch × length]. `wanted` is the token that would carry a missing mention on. */
  readonly tokens: Tensor;
  readonly positions: Tensor;
  readonly wanted: Tensor;
  /** [batch × length, signals] */
  readonly signals: Tensor;
  /** [batch, 1, length, cached + length] and [batch, 1, length, slots] */
  readonly mask: Tensor;
  readonly memoryMask: Tensor;
  /** For each layer, the keys and values of earlier tokens: [cached, 2 × width]. Only a batch of one can have any. */
  readonly cache?: readonly Tensor[];
  /** The tokens whose successors are wanted. */
  readonly asked: Tensor;
}

export function encoderDecoderShapes(size: Size, { tokens, signals, labels }: Counts): Record<string, number[]> {
  const { width, hidden } = size;
  const shapes: Record<string, number[]> = { "features.centre": [EMBEDDING], "features.scale": [EMBEDDING] };
  const linear = (name: string, inputs: number, outputs: number): void =>
    void Object.assign(shapes, { [`${name}.weight`]: [inputs, outputs], [`${name}.bias`]: [outputs] });
  const norm = (name: string, count: number = width): void =>
    void Object.assign(shapes, { [`${name}.gain`]: [count], [`${name}.bias`]: [count] });
  const block = (name: string, inputs: number, outputs: number): void => {
    norm(`${name}.norm`);
    linear(`${name}.in`, width, inputs);
    linear(`${name}.out`, outputs, width);
  };

  linear("regions.first", EMBEDDING, 2 * width);
  norm("regions.norm", 2 * width);
  linear("regions.second", 2 * width, width);
  linear("regions.geometry", REGION - EMBEDDING, width);
  norm("regions.fused");
  linear("summary", EMBEDDING, width);
  for (let layer = 0; layer < size.encoderLayers; layer++) {
    block(`encoder.${layer}.self`, 3 * width, width);
    block(`encoder.${layer}.mlp`, hidden, hidden);
  }
  norm("encoder.norm");
  if (labels > 0) linear("labels", width, labels);

  Object.assign(shapes, { "tokens.weight": [tokens, width], "wanted.weight": [width, width] });
  for (let layer = 0; layer < size.decoderLayers; layer++) {
    shapes[`decoder.${layer}.signals`] = [signals, width];
    block(`decoder.${layer}.self`, 3 * width, width);
    linear(`decoder.${layer}.memory`, width, 2 * width);
    block(`decoder.${layer}.cross`, width, width);
    block(`decoder.${layer}.mlp`, hidden, hidden);
  }
  shapes["decoder.signals"] = [signals, width];
  norm("decoder.norm");
  Object.assign(shapes, { "head.weight": [tokens, width], "head.bias": [tokens] });
  return shapes;
}

function sinusoids(width: number): Tensor {
  const data = new Float32Array(MAX_POSITIONS * width).map((_, at) => {
    const [position, column] = [Math.floor(at / width), at % width];
    return (column % 2 ? Math.cos : Math.sin)(position * 1000 ** (-(column - (column % 2)) / width));
  });
  return constant({ data, shape: [MAX_POSITIONS, width] });
}

export class EncoderDecoder {
  readonly #size: Size;
  readonly #parameters: Readonly<Record<string, Tensor>>;

  constructor(size: Size, parameters: Readonly<Record<string, Tensor>>) {
    this.#size = size;
    this.#parameters = parameters;
  }

  encode({ regions, words, positions, mask }: EncoderInputs): Memory {
    const { width, encoderLayers, decoderLayers } = this.#size;
    const [raw, geometry] = split(reshape(regions, ["batch*regions", REGION]), [EMBEDDING, REGION - EMBEDDING]);
    const features = mul(sub(raw, this.#parameters["features.centre"]), this.#parameters["features.scale"]);
    const inner = this.#norm(relu(this.#linear(features, "regions.first")), "regions.norm");
    const fused = add(this.#linear(inner, "regions.second"), this.#linear(geometry, "regions.geometry"));
    const image = reshape(this.#norm(fused, "regions.fused"), ["batch", "regions", width], regions);
    const skeleton = reshape(this.#embed(words, positions), ["batch", "words", width], regions);

    let x = reshape(concat([image, skeleton], 1), ["batch*slots", width]);
    for (let layer = 0; layer < encoderLayers; layer++) {
      x = this.#block(x, `encoder.${layer}.self`, (all) => this.#attend(...this.#queriesAndRest(all), mask));
      x = this.#block(x, `encoder.${layer}.mlp`, relu);
    }
    const encoded = this.#norm(x, "encoder.norm");
    const first = (rows: Tensor, each: string): Tensor =>
      split(reshape(rows, ["batch", `${each}*${rows.shape[1]}`], regions), [sizeOf(rows, 1)])[0];
    return {
      summary: mul(add(first(encoded, "slots"), this.#linear(first(features, "regions"), "summary")), SUMMARY_GAIN),
      layers: Array.from({ length: decoderLayers }, (_, layer) => this.#linear(encoded, `decoder.${layer}.memory`)),
    };
  }

  /** Img2Ske by classification: the logit of each lemma, [batch, labels]. */
  classify({ summary }: Memory): Tensor {
    return this.#linear(mul(summary, 1 / SUMMARY_GAIN), "labels");
  }

  /** Gives log-probabilities [asked, tokens], and each layer's new entries for the cache. */
  decode(inputs: DecoderInputs, memory: Memory): { logProbabilities: Tensor; entries: Tensor[] } {
    const { tokens, positions, wanted, signals, mask, memoryMask, cache, asked } = inputs;
    const { width } = this.#size;
    const read = add(
      this.#embed(tokens, positions),
      matmul(gather(this.#parameters["tokens.weight"], wanted), this.#parameters["wanted.weight"]),
    );
    const seeing = add(reshape(read, ["batch", "length", width], mask), reshape(memory.summary, ["batch", 1, width]));

    let x = reshape(seeing, read.shape);
    const entries: Tensor[] = [];
    for (const [layer, remembered] of memory.layers.entries()) {
      x = add(x, matmul(signals, this.#parameters[`decoder.${layer}.signals`]));
      x = this.#block(x, `decoder.${layer}.self`, (all) => {
        const [queries, entry] = this.#queriesAndRest(all);
        entries.push(entry);
        return this.#attend(queries, cache ? concat([cache[layer], entry], 0) : entry, mask);
      });
      x = this.#block(x, `decoder.${layer}.cross`, (queries) => this.#attend(queries, remembered, memoryMask));
      x = this.#block(x, `decoder.${layer}.mlp`, relu);
    }
    const last = add(this.#norm(x, "decoder.norm"), matmul(signals, this.#parameters["decoder.signals"]));
    const logits = add(
      matmul(gather(last, asked), flip(this.#parameters["head.weight"])),
      this.#parameters["head.bias"],
    );
    return { logProbabilities: logSoftmax(logits), entries };
  }

  #embed(tokens: Tensor, positions: Tensor): Tensor {
    const { width } = this.#size;
    const embedded = mul(gather(this.#parameters["tokens.weight"], tokens), Math.sqrt(width));
    return add(embedded, gather(sinusoids(width), positions));
  }

  #queriesAndRest(all: Tensor): [Tensor, Tensor] {
    return split(all, [this.#size.width, 2 * this.#size.width]) as [Tensor, Tensor];
  }

  #attend(queries: Tensor, keysAndValues: Tensor, mask: Tensor): Tensor {
    const { width, heads } = this.#size;
    const [keys, values] = split(keysAndValues, [width, width]);
    return attendInBatches(queries, keys, values, heads, mask);
  }

  /** A residual block, normalised on the way in, with `middle` between its two linear layers. */
  #block(x: Tensor, name: string, middle: (x: Tensor) => Tensor): Tensor {
    return add(x, this.#linear(middle(this.#linear(this.#norm(x, `${name}.norm`), `${name}.in`)), `${name}.out`));
  }

  #linear(x: Tensor, name: string): Tensor {
    return add(matmul(x, this.#parameters[`${name}.weight`]), this.#parameters[`${name}.bias`]);
  }

  #norm(x: Tensor, name: string): Tensor {
    return layerNorm(x, this.#parameters[`${name}.gain`], this.#parameters[`${name}.bias`], 1e-5);
  }
}
