import { areaOf } from "./boxes.js";
import { chancesOf, indexOfLargest } from "./network.js";
import { isMixedCrowd, type Thing } from "./things.js";
import type { View } from "./view.js";
import { COLOURS, TRAITS } from "./vocabulary.js";
import { countKey, type Weights } from "./weights.js";

/** The chance of a colour, given that one is named. */
const SURE_COLOUR = 0.7;
/** Most things have no trait worth naming, so one must both be likely to be named, and lead the others. */
const TRAIT = { named: 0.25, share: 0.6 };
/** A cell of the grid is a sixteenth of the image, and says little about a thing that is far smaller. */
const SMALLEST = 0.015;
/** An attribute must have been said of the kind this often. */
const ATTESTED = 5;
/** A colour that is said of these is that of their clothes, their frame or the photograph, or adds nothing. */
const COLOURLESS = /^(person|orange|window|mirror|street|forest|park|kitchen|restaurant|station|airport|.*room)$/;
/** A colour would repeat or contradict these traits. */
const COLOURING = /^(colorful|cloudy|snowy)$/;
/** These stand after a colour, and other traits before it. */
const MATERIAL = /^(wooden|metal|brick|stone|glass|plastic|leather|tiled|double-decker|chocolate|grassy|sandy)$/;

function colourOf({ networks }: Weights, view: View, thing: Thing): string | undefined {
  if (COLOURLESS.test(thing.kind)) return undefined;
  const chances = chancesOf(networks.colour, view.attribute("colour", thing));
  const best = indexOfLargest(chances);
  return chances[best] >= SURE_COLOUR ? COLOURS[best] : undefined;
}

function traitOf({ networks }: Weights, view: View, thing: Thing): string | undefined {
  const [unnamed, ...chances] = chancesOf(networks.trait, view.attribute("trait", thing));
  const best = indexOfLargest(chances);
  return chances[best] >= Math.max(TRAIT.named, TRAIT.share * (1 - unnamed)) ? TRAITS[best + 1] : undefined;
}

/** At most one trait and one colour, which may be a pair, in the order that English puts them. */
export function attributesOf(weights: Weights, view: View, thing: Thing): string[] {
  const isSmall = thing.role === "main" && areaOf(thing.boxes[0]) < SMALLEST;
  if (isSmall || thing.role === "minor" || isMixedCrowd(thing)) return [];
  const attested = (task: "colour" | "trait", word?: string): string[] =>
    word && weights.counts[countKey(task, thing.kind)]?.[word] >= ATTESTED ? [word] : [];
  const trait = attested("trait", traitOf(weights, view, thing));
  const colour = attested("colour", colourOf(weights, view, thing));
  if (COLOURING.test(trait[0] ?? "")) return trait;
  return MATERIAL.test(trait[0] ?? "") ? [...colour, ...trait] : [...trait, ...colour];
}
