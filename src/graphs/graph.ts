import type { Box } from "../models/tower.js";

/** A thing in an image, or several alike. All words are in lower case. */
export interface Vertex {
  /** As it should be written, with no article: "tennis racket", "trees", "grass". */
  readonly name: string;
  /** Words that can stand before the name: "red", "wooden", "parked". */
  readonly attributes: readonly string[];
  /** How many there are, where that is known to be more than one. The name may still be singular. */
  readonly count?: number;
  readonly box?: Box;
}

export interface Edge {
  /** An index into the graph's vertices, as `object` is. */
  readonly subject: number;
  /** In any form: "on", "riding", "sit on", "wears", "has". */
  readonly predicate: string;
  readonly object: number;
}

/** What one image shows. */
export interface Graph {
  readonly vertices: readonly Vertex[];
  readonly edges: readonly Edge[];
}

/** An object that a person or a detector found. */
export interface Detection {
  /** A COCO category. */
  readonly name: string;
  readonly box: Box;
}
