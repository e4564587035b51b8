import { LIMITS } from "../../controls/table.js";
import { CutlineError } from "../../core/errors.js";
import type { ModelInfo } from "../../models/model.js";
import { candidatesFor, type ModelChoice, namedModels } from "../../models/registry.js";
import { route } from "../../models/route.js";
import type { Answer } from "./openapi.js";
import { type Asked, quoted } from "./parameters.js";

/** A server's models. A client knows them by name alone, and so can never name a path. */
export interface ServedModels {
  /** Those that take the requests which name none. The first is loaded at the start. */
  readonly candidates: readonly ModelInfo[];
  /** Those that a request can name. */
  readonly all: readonly ModelInfo[];
}

/** A folder goes by its last name, and takes the place of a shipped model that has the same one. */
export async function servedModels(choice?: ModelChoice): Promise<ServedModels> {
  const candidates = await candidatesFor(choice);
  const others = (await namedModels()).filter(({ name }) => name !== candidates[0].name);
  return { candidates, all: [candidates[0], ...others] };
}

/** What `/v1/models` answers. */
export function catalogOf({ candidates, all }: ServedModels, bodyBytes: number): Answer<"Models"> {
  const models = all.map(({ name, languages, styles, reads, refuses, mostWords, notice, aliasOf }) => {
    const routed = candidates.some((candidate) => candidate.name === name);
    return { name, languages, styles, reads, refuses, mostWords, routed, notice, aliasOf };
  });
  return { default: all[0].name, models, limits: { bodyBytes, ...LIMITS } };
}

export function pickModel({ candidates, all }: ServedModels, { model: name, controls }: Asked): ModelInfo {
  const model = name === undefined ? route(candidates, controls) : all.find((each) => each.name === name);
  if (!model) {
    const names = all.map((each) => each.name).join(", ");
    throw new CutlineError("invalid_model", `Expected one of ${names} for model but received ${quoted(name ?? "")}`);
  }
  // The library would advise naming no model, which does not help where --model names one.
  const { lang } = controls;
  const able = route([model, ...all], { lang });
  if (able !== model) {
    const message = `lang "${lang}" is not supported by the model ${model.name}. Send ${quoted(able.name)} as model`;
    throw new CutlineError("unsupported_control", message);
  }
  return model;
}
