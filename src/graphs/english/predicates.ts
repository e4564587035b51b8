import { wordSet } from "../../text/scene/function-words.js";
import { attestedForms, readingsOf } from "./forms.js";

export interface Predicate {
  /** A lemma. */
  readonly verb?: string;
  /** "riding", or "parked" for a passive. */
  readonly participle?: string;
  readonly preposition?: string;
}

const PLACES = wordSet(`on in at near by beside behind above below under underneath beneath over inside outside around
  along alongside against across atop among between next_to close_to in_front_of on_top_of inside_of outside_of
  across_from with of`);
/** These need a verb: "a man to a dog" says nothing. */
const PATHS = wordSet("to from into onto through down up past toward towards off out_of off_of away_from for");
const SIDE_OF = /^(on|in|at|to|by|near|along) the \w+ of$/;
const FILLERS = wordSet("is are was were be been being a an");

/** They tell of the writer or of the picture, so only their preposition is kept. */
const EMPTY_VERBS = wordSet("see show locate situate position find appear seem picture view");
const UNUSABLE = wordSet(`get try include consist say indicate provide give put let keep want need begin start attempt
  color name call resemble prepare_to look_to take_in take_on take_at take_from take_of take_by take_inside
  take_outside take_inside_of make do_on do_in hold_to sit_to stand_to wear_down`);
const INTRANSITIVE = wordSet("sit stand lie look go come smile wait sleep rest lean pose talk graze hang grow park");
/** What a thing can be doing. With any other verb and a preposition, it was done to it: "a cake topped with fruit". */
const SELF_MOVING = wordSet(`sit stand lie hang fly go come drive travel move run lean rest grow float shine lead pull
  stick wait pass cross roll sail land ride flow crash fall rise point face look tower climb approach head turn speed
  race soar taxi glide reflect walk blow break extend pour`);
const DONE_TO_PEOPLE = wordSet("dress seat perch gather surround cover wrap tie curl park line attach fill make");
export const NEEDS_A_MIND = wordSet("wear ride eat watch play hit throw catch swing drink read use talk smile take do");

function verbOf(word: string): { verb: string; tag: string } | undefined {
  const verbs = readingsOf(word).filter(([tag]) => tag.startsWith("verb"));
  const [tag, , verb = word] = verbs.toSorted((a, b) => b[1] - a[1])[0] ?? [];
  if (tag) return { verb, tag: verb === word ? "verb" : tag };
  return attestedForms(word, "verb-ing").length + attestedForms(word, "verb-ed").length > 0
    ? { verb: word, tag: "verb" }
    : undefined;
}

function participleOf(word: string, verb: string, tag: string, passive: boolean): string | undefined {
  if (tag === (passive ? "verb-ed" : "verb-ing") && verb !== "lie") return word;
  if (!passive) return attestedForms(verb, "verb-ing")[0];
  const forms = attestedForms(verb, "verb-ed");
  return forms.find((form) => /ne?$/.test(form)) ?? forms.at(-1);
}

/** Reads a predicate in any form, such as "ON", "is sitting on" or "wears". Gives `undefined` for what it cannot word. */
export function predicateFrom(written: string, animateSubject: boolean): Predicate | undefined {
  const words = written.split(" ").filter((word) => word && !FILLERS.has(word));
  const isPlace = (text: string): boolean => PLACES.has(text) || SIDE_OF.test(text);
  if (isPlace(words.join(" "))) return { preposition: words.join(" ") };
  const read = words.length > 0 && !PATHS.has(words[0]) && !PLACES.has(words[0]) ? verbOf(words[0]) : undefined;
  const preposition = words.slice(1).join(" ") || undefined;
  if (!read || (preposition && !isPlace(preposition) && !PATHS.has(preposition))) return undefined;
  const verb = read.verb === "lay" && preposition ? "lie" : read.verb;
  if (EMPTY_VERBS.has(verb))
    return preposition && preposition !== "of" && isPlace(preposition) ? { preposition } : undefined;
  if (UNUSABLE.has([verb, preposition].join(" ").trim()) || (UNUSABLE.has(verb) && verb !== "make")) return undefined;
  if (!preposition && INTRANSITIVE.has(verb)) return undefined;
  const doneTo = animateSubject ? DONE_TO_PEOPLE.has(verb) : !SELF_MOVING.has(verb);
  const past = read.tag === "verb-ed" && !INTRANSITIVE.has(verb);
  const passive = preposition !== undefined && read.tag !== "verb-ing" && (doneTo || past);
  const participle = participleOf(words[0], verb, read.tag, passive);
  return participle ? { verb, participle, preposition } : undefined;
}

/** As it follows a noun: "sitting on". */
export function spelled({ participle, preposition }: Predicate): string {
  return [participle, preposition].filter(Boolean).join(" ");
}

/** Whether the preposition says where the subject is, with no need of the verb. */
export function locates({ preposition = "" }: Predicate): boolean {
  return (PLACES.has(preposition) && !["with", "of"].includes(preposition)) || SIDE_OF.test(preposition);
}
