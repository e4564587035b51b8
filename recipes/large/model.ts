// A model's networks, for the steps that need more than `Captioner` shows.
import type { ImageFile } from "../../src/models/model.js";
import type { SmolVlmEncoding } from "../../src/models/smolvlm/encoding.js";
import { readAdapter } from "../../src/models/smolvlm/folder.js";
import { loadSmolVlm, type SmolVlm } from "../../src/models/smolvlm/model.js";
import { featureReader } from "../../src/models/tower.js";
import { constant } from "../../src/tensor/tensor.js";

export interface Opened extends SmolVlm {
  /** Encodes an image, with its features kept in the cache. */
  see(image: ImageFile): Promise<SmolVlmEncoding>;
}

export async function openModel(folder: string): Promise<Opened> {
  const { backbone, design, parameters } = await readAdapter(folder);
  const constants = Object.entries(parameters).map(([name, values]) => [name, constant(values)]);
  const model = await loadSmolVlm(backbone, { threads: 1 }, { design, parameters: Object.fromEntries(constants) });
  const features = featureReader(model.tower, { cacheFeatures: true });
  return { ...model, see: async (image: ImageFile): Promise<SmolVlmEncoding> => model.encode(await features(image)) };
}
