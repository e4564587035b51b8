import { add, flip, matmul, mul, sub } from "../tensor/arithmetic.js";
import { attendInBatches } from "../tensor/attention.js";
import { layerNorm } from "../tensor/layers.js";
import { gather, split } from "../tensor/shaping.js";
import { constant, type Tensor } from "../tensor/tensor.js";

// The layers that the compact family's networks are built from.
// Tokens lie flat, as [batch × length, width], and only attention sees the batch.

/** A region's features are SigLIP's embedding, then its corners and area. */
export const EMBEDDING = 768;
export const REGION = EMBEDDING + 5;
export const MAX_POSITIONS = 512;

/** The whole image is added to every token, quietly enough not to drown it. */
export const SUMMARY_GAIN = 0.25;

/** Lists the parameters of the layers below, in the order in which they are declared. */
export class Shapes {
  readonly all: Record<string, number[]> = { "features.centre": [EMBEDDING], "features.scale": [EMBEDDING] };
  readonly #width: number;

  constructor(width: number) {
    this.#width = width;
  }

  linear(name: string, inputs: number, outputs: number): void {
    Object.assign(this.all, { [`${name}.weight`]: [inputs, outputs], [`${name}.bias`]: [outputs] });
  }

  norm(name: string, count: number = this.#width): void {
    Object.assign(this.all, { [`${name}.gain`]: [count], [`${name}.bias`]: [count] });
  }

  /** `inputs` and `outputs` are those of the block's middle. */
  block(name: string, inputs: number, outputs: number): void {
    this.norm(`${name}.norm`);
    this.linear(`${name}.in`, this.#width, inputs);
    this.linear(`${name}.out`, outputs, this.#width);
  }

  head(tokens: number): void {
    Object.assign(this.all, { "head.weight": [tokens, this.#width], "head.bias": [tokens] });
  }
}

function sinusoids(width: number): Tensor {
  const data = new Float32Array(MAX_POSITIONS * width).map((_, at) => {
    const [position, column] = [Math.floor(at / width), at % width];
    return (column % 2 ? Math.cos : Math.sin)(position * 1000 ** (-(column - (column % 2)) / width));
  });
  return constant({ data, shape: [MAX_POSITIONS, width] });
}

export class Transformer<Size extends { readonly width: number; readonly heads: number }> {
  protected readonly size: Size;
  protected readonly parameters: Readonly<Record<string, Tensor>>;

  constructor(size: Size, parameters: Readonly<Record<string, Tensor>>) {
    this.size = size;
    this.parameters = parameters;
  }

  /** Rows of `REGION` numbers, as their standardised embeddings and their geometry. */
  protected standardise(regions: Tensor): [Tensor, Tensor] {
    const [raw, geometry] = split(regions, [EMBEDDING, REGION - EMBEDDING]);
    return [mul(sub(raw, this.parameters["features.centre"]), this.parameters["features.scale"]), geometry];
  }

  protected embed(rows: Tensor, table: string = "tokens"): Tensor {
    return mul(gather(this.parameters[`${table}.weight`], rows), Math.sqrt(this.size.width));
  }

  protected place(x: Tensor, positions: Tensor): Tensor {
    return add(x, gather(sinusoids(this.size.width), positions));
  }

  protected queriesAndRest(all: Tensor): [Tensor, Tensor] {
    return split(all, [this.size.width, 2 * this.size.width]) as [Tensor, Tensor];
  }

  protected attend(queries: Tensor, keysAndValues: Tensor, mask: Tensor): Tensor {
    const { width, heads } = this.size;
    const [keys, values] = split(keysAndValues, [width, width]);
    return attendInBatches(queries, keys, values, heads, mask);
  }

  /** A residual block, normalised on the way in, with `middle` between its two linear layers. */
  protected block(x: Tensor, name: string, middle: (x: Tensor) => Tensor): Tensor {
    return add(x, this.linear(middle(this.linear(this.norm(x, `${name}.norm`), `${name}.in`)), `${name}.out`));
  }

  protected linear(x: Tensor, name: string): Tensor {
    return add(matmul(x, this.parameters[`${name}.weight`]), this.parameters[`${name}.bias`]);
  }

  protected norm(x: Tensor, name: string): Tensor {
    return layerNorm(x, this.parameters[`${name}.gain`], this.parameters[`${name}.bias`], 1e-5);
  }

  /** Logits, [rows, tokens]. */
  protected head(x: Tensor): Tensor {
    return add(matmul(x, flip(this.parameters["head.weight"])), this.parameters["head.bias"]);
  }
}
