import type { Values } from "../tensor/tensor.js";
import { attributesOf } from "./generation/attributes.js";
import { hullOf } from "./generation/boxes.js";
import { nameOf } from "./generation/names.js";
import { edgesOf } from "./generation/relations.js";
import { settingsOf } from "./generation/settings.js";
import { isBoxed, type Thing, thingsOf } from "./generation/things.js";
import { View } from "./generation/view.js";
import { readWeights, type Weights } from "./generation/weights.js";
import type { Detection, Graph, Vertex } from "./graph.js";

/** Several boxes of these do not make "two skis" or "three broccolis". */
const UNCOUNTED = new Set(["skis", "scissors", "broccoli"]);

export interface GraphGenerator {
  /**
   * Says only what it is confident of. `features` are the compact tower's, with no boxes: the whole image, then its
   * 4 × 4 grid. Settings and clothes, such as "grass" and "helmet", come last among the vertices and have no box.
   */
  generate(detections: readonly Detection[], features: Values): Graph;
}

function vertexOf(weights: Weights, view: View, thing: Thing): Vertex {
  const { kind, boxes } = thing;
  return {
    name: nameOf(weights, view, thing),
    attributes: attributesOf(weights, view, thing),
    ...(boxes.length > 1 && !UNCOUNTED.has(kind) && { count: boxes.length }),
    ...(isBoxed(thing) && { box: hullOf(boxes) }),
  };
}

/** Turns the objects of an image into a scene graph. */
export async function loadGraphGenerator(): Promise<GraphGenerator> {
  const weights = readWeights();
  return {
    generate(detections: readonly Detection[], features: Values): Graph {
      const view = new View(weights, features);
      const found = thingsOf(detections);
      const things = [...found, ...settingsOf(weights, view, found)];
      return { vertices: things.map((thing) => vertexOf(weights, view, thing)), edges: edgesOf(weights, view, things) };
    },
  };
}
