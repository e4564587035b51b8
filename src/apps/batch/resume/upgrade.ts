// A release may bring other weights under a shipped model's name. The user cannot bring back the old, so runs go on.
import { isSameShipped } from "../../../models/registry.js";
import { changes, type Settings } from "./record.js";

/** The digests of released models. `SMALL` was `default`, beside `LARGE`. */
const SMALL = "b044fbe2267876bd93676f4fa9a312baad8d9e7b7a130f0f7d8e3ec91a567ebb";
const LARGE = "e1d78f58bf199e495f1ea9b9d000692381f8aa638e8d102c5be50b3e820bd480";
const MULTILINGUAL = "10da0e2263f9686fa62db25b5c6b934fc505517aceee9c7e1258ed1342613f56";

/** What released versions recorded as `weights` and `multilingual` for the runs that now go to `default`. */
const EARLIER_DEFAULTS = [[SMALL], [LARGE], [SMALL, MULTILINGUAL], [SMALL, `${LARGE},${MULTILINGUAL}`]];

/** Whether the shipped model `now` writes the captions that `before` once did. */
export function succeeds(now: string, before: string): boolean {
  return isSameShipped(before, now) || (before === "multilingual" && isSameShipped(now, "translator"));
}

/** The changes that forbid going on, and whether a `shipped` model's new weights were let pass. */
export function changesSince(
  before: Settings,
  now: Settings,
  shipped: boolean,
): { changed: string[]; retrained: boolean } {
  const { model, weights, multilingual } = now;
  const all = changes(before, now);
  // No other weights were ever shipped as `labert`, so a run that had others used a folder of the user's.
  const same = shipped && model !== "labert" && (before.model === model || succeeds(model, before.model));
  const changed = same ? changes({ ...before, weights, multilingual }, now) : all;
  return { changed, retrained: changed.length < all.length };
}

export function retrainedNote(output: string, model: string): string {
  return `${output} was begun with an earlier release of the model ${model}, and goes on`;
}

/** The settings by which the journals of this run's model were known in earlier releases. */
export function earlierJournals({ model, precision }: Pick<Settings, "model" | "precision">): unknown[] {
  if (isSameShipped(model, "translator")) return [[MULTILINGUAL, undefined, precision]];
  return isSameShipped(model, "default")
    ? EARLIER_DEFAULTS.map(([weights, others]) => [weights, others, precision])
    : [];
}
