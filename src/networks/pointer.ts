// A pointer network (Vinyals et al., 2015) that translates. Each step picks one of the sentence's own options: a form of
// the English word in some slot, or a function word. Slot 0 holds no word, and the function words point there.
import { add, flip, matmul, mul, sum } from "../tensor/arithmetic.js";
import { logSoftmax, relu, softmax } from "../tensor/layers.js";
import { gather, reshape, transpose } from "../tensor/shaping.js";
import { input, sizeOf, type Tensor } from "../tensor/tensor.js";
import { T5_SMALL } from "./t5.js";
import { Shapes, Transformer } from "./transformer.js";

export const POINTER_SIZE = { width: 128, heads: 4, hidden: 384, layers: 2 };
/** Attention tells distances apart up to this far. */
export const REACH = 6;
export const DISTANCES = 2 * REACH + 1;
/** How many ways there are for a slot to stand to a step: how far from the last one, whether it is done, and so on. */
export const RELATIONS = 2 * DISTANCES + 14;

/** The inputs that are sums of the embeddings of features, each [rows, width]. */
export const BAGS = { slotBags: "batch*slots", stepBags: "batch*steps", optionBags: "batch*options" };
export type Bag = keyof typeof BAGS;

export function pointerShapes(features: number): Record<string, number[]> {
  const { width, heads, hidden, layers } = POINTER_SIZE;
  const shapes = new Shapes(width);
  shapes.norm("english.norm", T5_SMALL.width);
  shapes.linear("english", T5_SMALL.width, width);
  for (let layer = 0; layer < layers; layer++) {
    for (const side of ["encoder", "decoder"]) {
      shapes.block(`${side}.${layer}.self`, 3 * width, width);
      shapes.block(`${side}.${layer}.mlp`, hidden, hidden);
      shapes.all[`${side}.${layer}.distances`] = [DISTANCES, heads];
    }
    shapes.block(`decoder.${layer}.cross`, width, width);
    shapes.linear(`decoder.${layer}.memory`, width, 2 * width);
    shapes.all[`decoder.${layer}.relations`] = [RELATIONS, heads];
  }
  for (const name of ["last", "next", "noun.query", "noun.value", "word.query", "sense"])
    shapes.linear(name, width, width);
  for (const name of ["noun.step", "noun.slot", "word.step", "word.slot"]) shapes.linear(name, width, RELATIONS);
  for (const name of ["encoder.norm", "noun.norm", "word.norm"]) shapes.norm(name);
  shapes.block("agree", hidden, hidden);
  const own = Object.entries(shapes.all).filter(([name]) => !name.startsWith("features."));
  return { ...Object.fromEntries(own), features: [features, width] };
}

export interface PointerOutputs {
  readonly bags: Readonly<Record<Bag, Tensor>>;
  /** Log-probabilities of each step's option [batch × steps, options], and of its next noun [batch × steps, slots]. */
  readonly options: Tensor;
  readonly nouns: Tensor;
}

export class Pointer extends Transformer<typeof POINTER_SIZE> {
  /** `drop` is training's dropout. */
  trace(drop: (x: Tensor) => Tensor = (x) => x): PointerOutputs {
    const { width, layers } = this.size;
    const bagInputs = Object.entries(BAGS).map(([name, rows]) => [name, input(name, [rows, width])]);
    const bags: Record<Bag, Tensor> = Object.fromEntries(bagInputs);
    const relations = input("relations", ["batch", "steps", "slots", RELATIONS]);
    const slotMask = input("slotMask", ["batch", 1, 1, "slots"]);
    const slotOf = input("slotOf", ["batch", "options", "slots"]);
    const biasOf = (kinds: Tensor, name: string, mask: Tensor): Tensor =>
      add(transpose(matmul(kinds, this.parameters[name]), [0, 3, 1, 2]), mask); // [batch, heads, queries, keys]
    const attendSelf = (x: Tensor, name: string, axis: string, mask: Tensor): Tensor => {
      const bias = biasOf(input(`${axis}Apart`, [1, axis, axis, DISTANCES]), `${name}.distances`, mask);
      return this.block(x, `${name}.self`, (all) => drop(this.attend(...this.queriesAndRest(all), bias)));
    };
    const mlp = (x: Tensor, name: string): Tensor => this.block(x, name, (inner) => drop(relu(inner)));
    const by = (axis: string, x: Tensor): Tensor => reshape(x, ["batch", axis, sizeOf(x, -1)], relations);

    const english = drop(this.norm(input("english", [BAGS.slotBags, T5_SMALL.width]), "english.norm"));
    let source = add(this.linear(english, "english"), drop(bags.slotBags));
    for (let layer = 0; layer < layers; layer++)
      source = mlp(attendSelf(source, `encoder.${layer}`, "slots", slotMask), `encoder.${layer}.mlp`);
    const memory = this.norm(source, "encoder.norm");

    const read = (name: string): Tensor => this.linear(gather(memory, input(name, [BAGS.stepBags], "int32")), name);
    const stepMask = input("stepMask", ["batch", 1, "steps", "steps"]);
    let x = drop(add(bags.stepBags, mul(add(read("last"), read("next")), 0.5)));
    for (let layer = 0; layer < layers; layer++) {
      const name = `decoder.${layer}`;
      const [keysAndValues, bias] = [
        this.linear(memory, `${name}.memory`),
        biasOf(relations, `${name}.relations`, slotMask),
      ];
      x = attendSelf(x, name, "steps", stepMask);
      x = this.block(x, `${name}.cross`, (queries) => drop(this.attend(queries, keysAndValues, bias)));
      x = mlp(x, `${name}.mlp`);
    }

    /** A score for each slot, [batch, steps, slots]. */
    const point = (from: Tensor, name: string): Tensor => {
      const match = matmul(by("steps", this.linear(from, `${name}.query`)), flip(by("slots", memory)));
      const ofStep = reshape(this.linear(from, `${name}.step`), ["batch", "steps", 1, RELATIONS], relations);
      const ofSlot = reshape(this.linear(memory, `${name}.slot`), ["batch", 1, "slots", RELATIONS], relations);
      const placed = reshape(sum(mul(relations, add(ofStep, ofSlot)), [-1]), match.shape, relations);
      return add(mul(match, width ** -0.5), mul(placed, 0.5));
    };
    // An article agrees with a noun that is yet to be written, so each step first finds that noun.
    const nouns = add(point(this.norm(x, "noun.norm"), "noun"), reshape(slotMask, ["batch", 1, "slots"]));
    const noun = reshape(matmul(softmax(nouns), by("slots", memory)), x.shape);
    const final = this.norm(mlp(add(x, this.linear(noun, "noun.value")), "agree"), "word.norm");

    const forms = reshape(mul(bags.optionBags, width ** -0.5), ["batch", "options", width], slotOf);
    const senses = flip(sum(mul(matmul(slotOf, by("slots", drop(this.linear(memory, "sense")))), forms), [-1]));
    const fits = add(matmul(by("steps", final), flip(forms)), add(senses, input("optionMask", senses.shape)));
    const scores = add(fits, matmul(point(final, "word"), flip(slotOf)));
    const flat = (y: Tensor, like: Tensor): Tensor => logSoftmax(reshape(y, [BAGS.stepBags, y.shape[2]], like));
    return { bags, options: flat(scores, slotOf), nouns: flat(nouns, slotOf) };
  }
}
