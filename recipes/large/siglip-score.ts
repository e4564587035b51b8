// SigLIP's similarity of an image and a text, for checks.ts. The product uses only SigLIP's vision tower.
import { readFileSync } from "node:fs";
import { Tokenizer } from "@huggingface/tokenizers";
import { loadTower, SIGLIP } from "../../src/models/compact/tower.js";
import { compileFrozen, type EngineOptions } from "../../src/models/engine.js";
import { fetchPinned, type PinnedRepo } from "../../src/models/hub/files.js";
import type { ImageFile } from "../../src/models/model.js";
import { featuresOf } from "../../src/models/tower.js";
import { SIGLIP_BASE, siglipText } from "../../src/networks/siglip.js";
import { frozenWeights } from "../../src/networks/weights.js";
import { Safetensors } from "../../src/tensor/safetensors.js";
import { input, stackRows } from "../../src/tensor/tensor.js";

const WHOLE: PinnedRepo = {
  ...SIGLIP,
  files: {
    "model.safetensors": { ...SIGLIP.files["model.safetensors"], excerpt: undefined },
    "tokenizer.json": { sha256: "c6e405cb7c670d56636a9402c81023a55bc6c3c53d89cf02b92f5c5005bfe920", size: 2_399_357 },
  },
};
/** It was trained on texts padded to this length with their end token. */
const [TOKENS, END, WIDTH] = [64, 1, 768];

function cosine(a: Float32Array, b: Float32Array): number {
  return a.reduce((total, value, at) => total + value * b[at], 0) / (Math.hypot(...a) * Math.hypot(...b));
}

export async function loadSimilarity(
  options: EngineOptions,
): Promise<(image: ImageFile, texts: readonly string[]) => Promise<number[]>> {
  const paths = await fetchPinned(WHOLE, options);
  const file = new Safetensors(paths["model.safetensors"]);
  const tokenizer = new Tokenizer(JSON.parse(readFileSync(paths["tokenizer.json"], "utf8")), {});
  const weights = frozenWeights(file, () => "float32", "text_model.");
  const embedded = siglipText(SIGLIP_BASE, input("tokens", [TOKENS, WIDTH]), weights);
  const [text, tower] = [await compileFrozen({ embedded }, SIGLIP, "text", options), await loadTower(options)];
  return async (image, texts): Promise<number[]> => {
    const seen = (await featuresOf(tower, image)).data.subarray(0, WIDTH);
    const scores: number[] = [];
    for (const each of texts) {
      const { ids } = tokenizer.encode(each);
      const rows = Array.from({ length: TOKENS }, (_, at) =>
        file.readRow("text_model.embeddings.token_embedding.weight", ids[at] ?? END),
      );
      const { data } = (await text.run({ tokens: stackRows(rows, WIDTH) })).embedded;
      scores.push(cosine(seen, data.subarray(-WIDTH)));
    }
    return scores;
  };
}
