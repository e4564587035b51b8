// Seconds a training step, in turns with PyTorch on the same model and token counts. Usage: tsx bench/train.ts
import { readFileSync } from "node:fs";
import { Random } from "../src/core/random.js";
import { BACKBONES, openBackbone } from "../src/models/smolvlm/backbones.js";
import { readAdapter, type SavedAdapter } from "../src/models/smolvlm/folder.js";
import { adapterSteering } from "../src/models/smolvlm/steering.js";
import { contentHash } from "../src/models/tower.js";
import { zeroed } from "../src/tensor/optimisers.js";
import { loadTokenizer } from "../src/text/tokenizer.js";
import { adapterLearner, freshAdapter } from "../src/train/adapter/learner.js";
import { sequencesOf } from "../src/train/adapter/sequences.js";
import type { Learner } from "../src/train/learner.js";
import { placesOf } from "../src/train/penalties.js";
import { median, PYTHON, startWarm, timed } from "./peer.js";

const ROUNDS = 3;
const BATCH = 3;
const path = "samples/coffee.jpg";
const texts = [
  "A cup of coffee on a red saucer with a spoon.",
  "A small cup of espresso sitting on a wooden table.",
  "A red and white cup filled with coffee next to a metal spoon.",
  "A cup of coffee with a spoon on a saucer in the sun.",
  "Someone has left a frothy espresso on an old table.",
];
const example = { file: path, path, texts, hash: contentHash(readFileSync(path)) };

const backbone = await openBackbone(BACKBONES.base, {});
const { design } = await readAdapter("models/small");
const tokenizer = await loadTokenizer(backbone.tokenizerPath, "<end_of_utterance>");
const steering = adapterSteering({ design, parameters: {} }, backbone, tokenizer);

/** Takes a step, and says how many tokens each image's pass read and predicted. */
async function step(learner: Learner, round: number): Promise<{ lengths: number[]; targets: number }[]> {
  const features = await learner.features(example);
  const visits = Array.from({ length: BATCH }, (_, image) => ({ example, features, random: new Random(round, image) }));
  const { gradients } = await learner.gradients(visits);
  const moments = { first: zeroed(gradients), second: zeroed(gradients) };
  await learner.update(gradients, moments, { step: 1, rate: 1e-4, scale: 1e-3 });
  return visits.map((_, image) => {
    const random = new Random(round, image);
    const sequences = sequencesOf({ texts }, random);
    const counts = sequences.map(({ text }) => placesOf(tokenizer, text, random).length);
    const lengths = sequences.map(({ request }, at) => steering.prompt(request).length + counts[at]);
    return { lengths, targets: counts.reduce((total, count) => total + count + 1, 0) };
  });
}

const fresh = (): Omit<SavedAdapter, "training"> => ({
  backbone: BACKBONES.base,
  design,
  parameters: freshAdapter(backbone.decoder, design, new Random(0)),
});
const float32 = await adapterLearner(fresh(), { precision: "float32" });
const int8 = await adapterLearner(fresh(), { precision: "int8" });
const peer = startWarm(PYTHON, "bench/train_peer.py");
const rounds = [];
for (let round = 0; round <= ROUNDS; round++) {
  const exact = await timed(() => step(float32, round));
  const quantised = await timed(() => step(int8, round));
  const torch = await timed(() => peer.ask(exact.result));
  if (round > 0)
    rounds.push({ PyTorch: torch.seconds, "cutline, float32": exact.seconds, "cutline, int8": quantised.seconds });
}
peer.close();

const table: Record<string, object> = {};
for (const name of Object.keys(rounds[0]) as (keyof (typeof rounds)[0])[]) {
  table[name] = {
    seconds: Number(median(rounds.map((round) => round[name])).toFixed(2)),
    "of PyTorch's time": Number(median(rounds.map((round) => round[name] / round.PyTorch)).toFixed(2)),
  };
}
console.table(table);
