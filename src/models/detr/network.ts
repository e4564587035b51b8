import type { Pixels } from "../../images/pixels.js";
import { cellPlaces, DETR_WIDTH, detr } from "../../networks/detr.js";
import { frozenWeights } from "../../networks/weights.js";
import { Safetensors } from "../../tensor/safetensors.js";
import { input, type Values } from "../../tensor/tensor.js";
import { compileFrozen, type EngineOptions } from "../engine.js";
import { fetchPinned, type PinnedRepo } from "../hub/files.js";

export const DETR: PinnedRepo = {
  repo: "facebook/detr-resnet-50",
  revision: "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b",
  files: {
    "model.safetensors": {
      sha256: "830f5e2eeaada8c8c8281779dcc8ab12833972eb8514ed0a35be6c1d4420ad81",
      size: 166_587_896,
    },
  },
};

/** Of ImageNet's red, green and blue. */
const MEANS = [0.485, 0.456, 0.406];
const DEVIATIONS = [0.229, 0.224, 0.225];

export interface Predictions {
  /** [queries, categories + 1] */
  readonly logits: Values;
  /** [queries, 4]: the centre, the width and the height, as shares. */
  readonly boxes: Values;
}

export interface Detr {
  predict(pixels: Pixels): Promise<Predictions>;
  close(): Promise<void>;
}

function standardised({ data: bytes, width, height }: Pixels): Values {
  const area = width * height;
  const data = new Float32Array(3 * area);
  for (let colour = 0; colour < 3; colour++) {
    const [mean, deviation] = [MEANS[colour], DEVIATIONS[colour]];
    for (let at = 0; at < area; at++) data[colour * area + at] = (bytes[3 * at + colour] / 255 - mean) / deviation;
  }
  return { data, shape: [1, 3, height, width] };
}

/** Runs in float32 at any `precision`: the work is mostly convolutions, for which the engine has no eight-bit kernel. */
export async function loadDetr(options: EngineOptions): Promise<Detr> {
  const file = new Safetensors((await fetchPinned(DETR, options))["model.safetensors"]);
  try {
    const weights = frozenWeights(file, () => "float32");
    const outputs = detr(input("pixels", [1, 3, "height", "width"]), input("places", ["cells", DETR_WIDTH]), weights);
    const program = await compileFrozen(outputs, DETR, "detector", options);
    return {
      async predict(pixels: Pixels): Promise<Predictions> {
        const places = cellPlaces(pixels.height, pixels.width);
        const { logits, boxes } = await program.run({ pixels: standardised(pixels), places });
        return { logits, boxes };
      },
      close: (): Promise<void> => program.close(),
    };
  } finally {
    file.close();
  }
}
