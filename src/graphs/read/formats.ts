import { readInstances } from "../../datasets/instances.js";
import { imageFormat, isImageName } from "../../images/formats.js";
import { readFactual } from "./factual-table.js";
import { readGqa } from "./gqa.js";
import { headOf } from "./json-items.js";
import type { Annotation } from "./source.js";
import { readVisualGenome } from "./visual-genome.js";

export type GraphFormat = "visual-genome" | "gqa" | "factual" | "instances";
export type Format = GraphFormat | "image" | "image-list";

/** What a file holds, by how it starts, or `undefined` where it is none of these. */
export async function formatOf(path: string): Promise<Format | undefined> {
  const bytes = await headOf(path);
  if (imageFormat(bytes)) return "image";
  // Without its zero bytes and its mark, UTF-16 reads well enough to be recognised.
  const head = bytes
    .toString()
    .replaceAll("\0", "")
    .replace(/^[\s\uFFFD]+/, "");
  if (/^\[\s*\{/.test(head)) {
    if (/"(objects|attributes|relationships|regions)"\s*:\s*\[/.test(head)) return "visual-genome";
  } else if (/^\{\s*"(info|images|annotations|categories|licenses|type)"/.test(head)) return "instances";
  else if (/^\{\s*"[^"]*"\s*:\s*\{/.test(head) && /"objects"\s*:\s*\{/.test(head)) return "gqa";
  if (/(^|[,;\t|"])\s*scene[ _-]?graph\s*($|[,;\t|"])/im.test(head)) return "factual";
  if (isImageName(path)) return "image";
  return isImageName(head.split(/[\r\n]/)[0].trim()) ? "image-list" : undefined;
}

async function readDetections(path: string): Promise<Annotation[]> {
  return (await readInstances(path, true)).map(({ id, file, boxes, labels = [] }) => ({
    source: "instances",
    id,
    file,
    origin: path,
    detections: boxes.flatMap((box, at) => (labels[at] ? { name: labels[at], box } : [])),
  }));
}

const READERS = { gqa: readGqa, factual: readFactual, instances: readDetections };

export async function readAnnotations(
  files: ReadonlyMap<string, GraphFormat>,
  warn: (message: string) => void,
): Promise<Annotation[]> {
  const read = [
    await readVisualGenome(
      [...files.keys()].filter((path) => files.get(path) === "visual-genome"),
      warn,
    ),
  ];
  for (const [path, format] of files) if (format !== "visual-genome") read.push(await READERS[format](path));
  return read.flat();
}
