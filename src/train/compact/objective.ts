import { DECODER_INPUTS, ENCODER_INPUTS } from "../../models/compact/feeds.js";
import { type Blueprint, shapesOf } from "../../models/compact/folder.js";
import { EncoderDecoder } from "../../networks/encoder-decoder.js";
import { add, mul, sub, sum } from "../../tensor/arithmetic.js";
import { softplus } from "../../tensor/layers.js";
import { split } from "../../tensor/shaping.js";
import { input, sizeOf, type Tensor } from "../../tensor/tensor.js";
import type { Tokenizer } from "../../text/tokenizer.js";
import { KINDS, marginLoss } from "../margin.js";
import { traceAnswers } from "../repeats.js";
import { gradientOutputs } from "./passes.js";

/** Sigmoid cross-entropy, summed over each row's skeletons. */
function labelLoss(logits: Tensor): Tensor {
  const labels = sizeOf(logits, 1);
  const [having, all] = split(input("labels", ["batch", labels + 1]), [labels, 1]);
  return sum(sub(mul(softplus(logits), all), mul(logits, having)));
}

/**
 * From a pass's feeds and the parameters to the `likelihoods` of its targets, and to the gradient of their
 * cross-entropy with the margins and the classifier's loss, as `NAME.gradient` for each parameter.
 */
export function traceObjective(
  blueprint: Blueprint,
  tokenizer: Tokenizer,
): { likelihoods: Tensor; gradients: Record<string, Tensor> } {
  const inputs = Object.fromEntries(
    Object.entries(shapesOf(blueprint)).map(([name, shape]) => [name, input(name, shape)]),
  );
  const network = new EncoderDecoder(blueprint.design.size, inputs);
  const memory = network.encode(ENCODER_INPUTS);
  const { logProbabilities } = network.decode(DECODER_INPUTS, memory);

  const { likelihoods, repeatLoss } = traceAnswers(logProbabilities);
  const terms = [mul(sum(likelihoods), -1)];
  if (blueprint.design.controls)
    terms.push(repeatLoss, marginLoss(logProbabilities, input("forbidden", ["rows", KINDS]), tokenizer));
  if (blueprint.labels.length > 0) terms.push(labelLoss(network.classify(memory)));
  const loss = terms.reduce((total, term) => add(total, term));
  return { likelihoods, gradients: gradientOutputs(loss, inputs) };
}
