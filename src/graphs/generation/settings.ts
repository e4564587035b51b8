import { logitsOf } from "./network.js";
import { settingThing, type Thing } from "./things.js";
import type { View } from "./view.js";
import { EVERYDAY, SETTINGS } from "./vocabulary.js";
import type { Weights } from "./weights.js";

/** The chance that someone who describes the image mentions the setting. The chance that it is there is higher. */
const MENTIONED = 0.5;
const MOST_SETTINGS = 7;

/** The surroundings and clothes that the image shows, likeliest first. */
export function settingsOf({ networks }: Weights, view: View, things: readonly Thing[]): Thing[] {
  const logits = logitsOf(networks.setting, view.setting(things));
  const ranked = SETTINGS.map((setting, at) => ({ setting, chance: 1 / (1 + Math.exp(-logits[at])) }))
    .filter(({ chance }) => chance >= MENTIONED)
    .sort((a, b) => b.chance - a.chance);
  // The last word, so that a stop sign takes the slot of "sign".
  const taken = new Set(things.map(({ kind }) => (EVERYDAY.get(kind) ?? kind).split(" ").at(-1)));
  const found: Thing[] = [];
  for (const { setting } of ranked) {
    const thing = settingThing(setting, things);
    if (thing && !taken.has(setting.slot)) found.push(thing);
    taken.add(setting.slot);
  }
  return found.slice(0, MOST_SETTINGS);
}
