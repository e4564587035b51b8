import { settingThing, type Thing } from "../../src/graphs/generation/things.js";
import { SETTINGS } from "../../src/graphs/generation/vocabulary.js";
import type { Facts, Mention } from "./facts.js";

export interface Grounded {
  /** The photo's things, then the settings that were mentioned. */
  readonly things: readonly Thing[];
  readonly mentions: readonly (Mention & { readonly thing: Thing })[];
  readonly relations: readonly { readonly subject: Thing; readonly predicate: string; readonly object: Thing }[];
}

/**
 * Finds what each mention is about. No text comes with boxes, so a mention goes to the main thing of its category or,
 * if it is plural, to the group.
 */
export function ground(facts: readonly Facts[], found: readonly Thing[]): Grounded {
  const things = [...found];
  const thingOf = ({ category, setting, plural }: Mention): Thing | undefined => {
    const namesakes = found.filter(({ kind }) => kind === category);
    if (namesakes.length > 0) return (plural && namesakes.find(({ boxes }) => boxes.length > 1)) || namesakes[0];
    const known = things.find(({ kind }) => kind === setting);
    const entry = SETTINGS.find(({ name }) => name === setting);
    const thing = known ?? (entry && settingThing(entry, found));
    if (thing && !known) things.push(thing);
    return thing;
  };
  const mentions = facts
    .flatMap((some) => some.mentions)
    .flatMap((mention) => {
      const thing = thingOf(mention);
      return thing ? [{ ...mention, thing }] : [];
    });
  const relations = facts
    .flatMap((some) => some.relations)
    .flatMap(({ predicate, ...ends }) => {
      const [subject, object] = [thingOf(ends.subject), thingOf(ends.object)];
      return subject && object && subject !== object ? [{ subject, predicate, object }] : [];
    });
  return { things, mentions, relations };
}
