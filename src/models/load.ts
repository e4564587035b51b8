import { constant } from "../tensor/tensor.js";
import { COMPACT, readCompact } from "./compact/folder.js";
import { loadCompact } from "./compact/model.js";
import { loadTower } from "./compact/tower.js";
import type { EngineOptions } from "./engine.js";
import { familyOf, modelFolder } from "./folder.js";
import type { Engine } from "./model.js";
import { readAdapter } from "./smolvlm/folder.js";
import { loadSmolVlm } from "./smolvlm/model.js";

const NON_COMMERCIAL =
  "The multilingual model learned from data for non-commercial use only (Multi30k, Hindi Visual Genome, Flickr8k)";

export async function loadEngine(model: string, options: EngineOptions): Promise<Engine> {
  const folder = modelFolder(model);
  if (!folder) return loadSmolVlm(options);
  if (model === "multilingual") options.onStatus?.(NON_COMMERCIAL);
  if ((await familyOf(folder)) === COMPACT) {
    return loadCompact(await readCompact(folder), await loadTower(options), options);
  }
  const saved = await readAdapter(folder);
  const parameters = Object.fromEntries(
    Object.entries(saved.parameters).map(([name, values]) => [name, constant(values)]),
  );
  return loadSmolVlm(options, { parameters });
}
