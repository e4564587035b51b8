import { type Adjective, adjectiveOf } from "./english/adjectives.js";
import { BODY, CLOTHES, PARTS, REGIONS, SETTINGS } from "./english/kinds.js";
import { type Noun, nounOf, pluralOf } from "./english/nouns.js";
import { type Predicate, predicateFrom } from "./english/predicates.js";
import type { Mention, MentionGraph } from "./mentions.js";
import { withFewNamesakes, withoutDoubles } from "./namesakes.js";
import { HAVING, ownersOf, restated, WEARING } from "./restate.js";
import { mostSalient, saliencyOf } from "./saliency.js";

/** A vertex that is ready for words. */
export interface Thing extends Noun {
  /** In its right number. */
  readonly name: string;
  readonly count?: number;
  readonly adjectives: readonly Adjective[];
  readonly saliency: number;
  /** It makes sense only at the end of a link: a sleeve, a worn hat, the background. */
  readonly dependent: boolean;
  readonly links: Link[];
}

export interface Link extends Predicate {
  readonly kind: "wears" | "has" | "does" | "place";
  readonly subject: Thing;
  readonly object: Thing;
}

function adjectivesOf({ name, attributes }: Mention, noun: Noun): Adjective[] {
  if (REGIONS.has(noun.lemma)) return [];
  const all = [...new Set(attributes)].flatMap((attribute) => adjectiveOf(attribute) ?? []);
  return all.filter(({ text, class: kind }) => {
    if (` ${name} `.includes(` ${text} `) || text.startsWith(noun.lemma) || name === `${text}suit`) return false;
    if (/^(male|female|adult)$/.test(text) && (noun.person || name.includes("baby"))) return false;
    if (kind === "action") return noun.animate || text === "flying";
    // A person's colour is that of their clothes, or else a guess at their race.
    return !(noun.person && (kind === "colour" || kind === "material" || kind === "pattern"));
  });
}

function kindOf(written: string, { verb }: Predicate): Link["kind"] {
  if (written === WEARING) return "wears";
  if (written === HAVING || written === "with") return "has";
  return verb ? "does" : "place";
}

/** A park that nothing is related to is where the main subject is: "a dog in a park", not "a dog and a park". */
function placeInSetting(things: readonly Thing[]): void {
  const linked = new Set(things.flatMap(({ links }) => links.flatMap(({ subject, object }) => [subject, object])));
  const [subject] = things
    .filter(({ lemma, dependent }) => !dependent && !SETTINGS.has(lemma))
    .sort((a, b) => b.saliency - a.saliency);
  const object = things.find((thing) => SETTINGS.has(thing.lemma) && !thing.plural && !linked.has(thing));
  if (subject && object)
    subject.links.push({ kind: "place", preposition: SETTINGS.get(object.lemma), subject, object });
}

/** The things of a graph that can be put into words, each with its saliency and its links to the others. */
export function outlineOf(written: MentionGraph): Thing[] {
  const graph = mostSalient(withFewNamesakes(withoutDoubles(restated(written))));
  const saliency = saliencyOf(graph);
  const owners = ownersOf(graph);
  const peopled = graph.vertices.some(({ name }) => nounOf(name).person);
  const things = graph.vertices.map((vertex, at): Thing => {
    const noun = nounOf(vertex.name);
    const plural = noun.plural || (!noun.uncounted && Boolean(vertex.plural || (vertex.count ?? 1) > 1));
    const attached = BODY.has(noun.lemma) || (peopled && CLOTHES.has(noun.lemma) && noun.lemma !== "tie");
    const loose = PARTS.has(noun.lemma) && !/^(window|door|branch|screen)$/.test(noun.lemma);
    return {
      ...noun,
      plural,
      name: plural ? pluralOf(vertex.name) : vertex.name,
      count: noun.uncounted || (vertex.count ?? 1) < 2 ? undefined : vertex.count,
      adjectives: adjectivesOf(vertex, noun),
      saliency: saliency[at],
      dependent: attached || loose || owners[at] !== undefined || REGIONS.has(noun.lemma),
      links: [],
    };
  });
  for (const edge of graph.edges) {
    const [subject, object] = [things[edge.subject], things[edge.object]];
    const predicate = predicateFrom(edge.predicate, subject.animate);
    const owner = owners[edge.object];
    if (!predicate || (owner !== undefined && owner !== edge.subject)) continue;
    const kind = kindOf(edge.predicate, predicate);
    if (owner === undefined || kind === "wears" || kind === "has")
      subject.links.push({ ...predicate, kind, subject, object });
  }
  placeInSetting(things);
  return things;
}
