import { basename, resolve } from "node:path";
import { constant } from "../tensor/tensor.js";
import { modelFolder, readModelFolder } from "./folder.js";
import type { LoadOptions } from "./load-options.js";
import type { Model } from "./model.js";
import { loadSmolVlm } from "./smolvlm/model.js";

export async function loadModel(options: LoadOptions): Promise<Model> {
  const folder = modelFolder(options.model ?? "default");
  if (!folder) return loadSmolVlm("base", options);
  const saved = await readModelFolder(folder);
  const parameters = Object.fromEntries(
    Object.entries(saved.parameters).map(([name, values]) => [name, constant(values)]),
  );
  return loadSmolVlm(basename(resolve(folder)), options, { parameters });
}
