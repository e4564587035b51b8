import { SMOLVLM } from "../models/smolvlm/source.js";

export const LOSS_PLOT = "loss.svg";

/** A model folder's README: what it is, and the record of its training. */
export function cardOf(training: Readonly<Record<string, unknown>>): string {
  // As code and as JSON, so that a file's name stays text.
  const record = JSON.stringify(training, null, 2).replace(/^/gm, "    ");
  return `# A cutline model

A control adapter for [${SMOLVLM.repo}](https://huggingface.co/${SMOLVLM.repo}) (Apache-2.0), made by \`cutline train\`.
Use it with \`cutline caption PHOTO --model THIS_FOLDER\`. \`config.json\` names the exact frozen weights that it needs.

It writes like the captions that it learned from, with their mistakes and biases, and their terms of use may apply to it.

## Training

Losses are in nats a token.

${record}

![Training and dev loss by step](${LOSS_PLOT})
`;
}
