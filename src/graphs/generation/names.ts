import { chancesOf } from "./network.js";
import { isMixedCrowd, type Thing } from "./things.js";
import type { View } from "./view.js";
import { CLOSER_NAMES, EVERYDAY, NAMES } from "./vocabulary.js";
import type { Weights } from "./weights.js";

/** The share of all mentions that must use the name. A group's name has to be true of every member. */
const USED = { alone: 0.35, group: 0.55 };
/** Its share among the names that it excludes. */
const UNRIVALLED = 0.85;
const CHILDREN = ["child", "boy", "girl", "baby"];

/** The closest name that is safe: "woman" or "skier" where the image leaves little doubt, and otherwise "person". */
export function nameOf({ networks }: Weights, view: View, thing: Thing): string {
  const plain = EVERYDAY.get(thing.kind) ?? thing.kind;
  const lists = CLOSER_NAMES.get(thing.kind);
  if (!lists || thing.role !== "main" || isMixedCrowd(thing)) return plain;
  const chances = chancesOf(networks.name, view.name(thing));
  const chanceOf = (name: string): number =>
    (name === "child" ? CHILDREN : [name]).reduce((total, word) => total + chances[NAMES.indexOf(word)], 0);
  const least = thing.boxes.length > 1 ? USED.group : USED.alone;
  for (const names of lists) {
    const total = names.reduce((sum, name) => sum + chanceOf(name), 0);
    const name = names.find((other) => chanceOf(other) >= Math.max(least, UNRIVALLED * total));
    if (name) return name;
  }
  return plain;
}
