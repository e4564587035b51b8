import { areaOf, type Box } from "../models/boxes.js";
import { type Adjective, adjectiveOf } from "./english/adjectives.js";
import { BODY, CLOTHES, PARTS, REGIONS, SCENERY, SETTINGS } from "./english/kinds.js";
import { type Noun, nounOf, pluralOf } from "./english/nouns.js";
import { type Predicate, predicateFrom } from "./english/predicates.js";
import { keeping, type Mention, type MentionGraph } from "./graph.js";
import { withFewNamesakes, withoutDoubles } from "./namesakes.js";
import { HAVING, ownersOf, restated, WEARING } from "./restate.js";

/** Stands for the prominence of a thing that has no box: that of a central box a third of the image across. */
const UNBOXED = 1 / 3;
/** People name people and animals first, and the sky last, whatever their size. */
const ANIMATE = 2;
const BACKDROP = 0.4;
/** Several times what the longest text can name. A walk visits them all, at a cost that grows by their square. */
const MOST_VERTICES = 200;

/** The side of a square of the box's area, halved for a box in a corner. */
function prominence(box: Box): number {
  const offCentre = Math.hypot(box[0] + box[2] - 1, box[1] + box[3] - 1) / Math.SQRT2;
  return Math.max(0.01, Math.sqrt(areaOf(box))) * (1 - offCentre / 2);
}

/** A positive weight for each vertex. */
function saliencyOf({ vertices, edges }: MentionGraph): number[] {
  const neighbours = vertices.map(() => new Set<number>());
  for (const { subject, object } of edges) {
    neighbours[subject].add(object);
    neighbours[object].add(subject);
  }
  return vertices.map(({ name, box, mentions = 1 }, at) => {
    const { animate, lemma } = nounOf(name);
    const kind = animate ? ANIMATE : SCENERY.has(lemma) || REGIONS.has(lemma) ? BACKDROP : 1;
    return (box ? prominence(box) : UNBOXED) * (mentions + Math.sqrt(neighbours[at].size)) * kind;
  });
}

/** The graph without its least salient vertices, where it has more than are worth exploring. */
function mostSalient(graph: MentionGraph): MentionGraph {
  if (graph.vertices.length <= MOST_VERTICES) return graph;
  const saliency = saliencyOf(graph);
  const kept = new Set([...saliency.keys()].sort((a, b) => saliency[b] - saliency[a]).slice(0, MOST_VERTICES));
  return keeping(graph, (_, at) => kept.has(at));
}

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
    // "A snowy snow slope", "evergreen green trees".
    if (name.split(" ").some((word) => text === `${word}y` || text.startsWith(`${word}-`))) return false;
    if (text === "green" && attributes.includes("evergreen")) return false;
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
