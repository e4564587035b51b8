import type { Box } from "../models/tower.js";
import { REGIONS, SCENERY } from "./english/kinds.js";
import { nounOf } from "./english/nouns.js";
import { areaOf } from "./generation/boxes.js";
import { keeping, type MentionGraph } from "./mentions.js";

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
export function saliencyOf({ vertices, edges }: MentionGraph): number[] {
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
export function mostSalient(graph: MentionGraph): MentionGraph {
  if (graph.vertices.length <= MOST_VERTICES) return graph;
  const saliency = saliencyOf(graph);
  const kept = new Set([...saliency.keys()].sort((a, b) => saliency[b] - saliency[a]).slice(0, MOST_VERTICES));
  return keeping(graph, (_, at) => kept.has(at));
}
