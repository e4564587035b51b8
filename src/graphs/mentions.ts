import type { Edge, Vertex } from "./graph.js";

/** A vertex with what texts can add to it. */
export interface Mention extends Vertex {
  /** Needed only where neither the name nor a count shows it: "sheep". */
  readonly plural?: boolean;
  /** How many phrases spoke of it. The default is 1. */
  readonly mentions?: number;
}

/** Any `Graph` is one. */
export interface MentionGraph {
  readonly vertices: readonly Mention[];
  readonly edges: readonly Edge[];
}

/** The graph with each vertex replaced by the one at `places[index]` of `vertices`. Edges that lose an end go. */
export function regrouped(
  edges: readonly Edge[],
  places: readonly (number | undefined)[],
  vertices: readonly Mention[],
): MentionGraph {
  return {
    vertices,
    edges: edges.flatMap(({ subject: from, predicate, object: to }) => {
      const [subject, object] = [places[from], places[to]];
      return subject === undefined || object === undefined || subject === object
        ? []
        : [{ subject, predicate, object }];
    }),
  };
}

/** The graph without the vertices that fail the test. */
export function keeping(
  { vertices, edges }: MentionGraph,
  test: (vertex: Mention, at: number) => boolean,
): MentionGraph {
  const kept: Mention[] = [];
  const places = vertices.map((vertex, at) => (test(vertex, at) ? kept.push(vertex) - 1 : undefined));
  return regrouped(edges, places, kept);
}
