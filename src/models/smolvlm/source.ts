import { Safetensors } from "../../tensor/safetensors.js";
import { fetchPinned, type HubOptions, type PinnedRepo } from "../hub/files.js";

export const SMOLVLM: PinnedRepo = {
  repo: "HuggingFaceTB/SmolVLM-256M-Instruct",
  revision: "d039ab0d4b9311b617e8ffec1d06c8464364aeb3",
  files: {
    "tokenizer.json": { sha256: "5ece781dc8d2b2f3e2f289ca0ae50b17cfc27dd27bfe7971bb8241e0b964331a", size: 3_548_256 },
    "model.safetensors": {
      sha256: "74dea5904032e5ae99a2e0eef5179e6ac0f1dedc3ab0c7c2a5d4d387c843203e",
      size: 513_028_808,
    },
  },
};

/** The publisher's files, downloaded if need be. The caller closes `weights`. */
export async function openSmolVlm(options: HubOptions): Promise<{ weights: Safetensors; tokenizerPath: string }> {
  const paths = await fetchPinned(SMOLVLM, options);
  return { weights: new Safetensors(paths["model.safetensors"]), tokenizerPath: paths["tokenizer.json"] };
}
