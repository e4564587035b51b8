import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { Captioner } from "../../captioner/captioner.js";
import { writeAtomic } from "../../core/atomic.js";
import { CutlineError } from "../../core/errors.js";
import { type GraphGenerator, loadGraphGenerator } from "../../graphs/generation/generate.js";
import { checkSize, type Detection, type Graph, type MentionGraph } from "../../graphs/graph.js";
import { mergeGraphs, withoutStrays } from "../../graphs/merge.js";
import { withoutDoubles } from "../../graphs/namesakes.js";
import { describedGraph, parsedGraph } from "../../graphs/parsed.js";
import { readImage } from "../../images/source.js";
import { lazyTower } from "../../models/compact/tower.js";
import { DETECTOR_SETTINGS, type Detector, loadDetector } from "../../models/detector.js";
import { arithmeticOf } from "../../models/engine.js";
import { cacheRoot } from "../../models/hub/cache.js";
import type { ImageFile, ModelInfo } from "../../models/model.js";
import { candidatesFor, modelDigest } from "../../models/registry.js";
import { route } from "../../models/route.js";
import { contentHash, FeatureCache, type Tower } from "../../models/tower.js";
import type { SourceImage } from "./images.js";
import type { ExpandOptions } from "./run.js";

export interface ImageGraph {
  readonly graph: MentionGraph;
  /** `real` where people said what is in it, in a graph or a caption, and `described` where a captioning model did. */
  readonly kind: "real" | "described" | "generated";
  /** Where it came from, such as "trusted+instances". */
  readonly source: string;
}

interface Photo extends ImageFile {
  readonly path: string;
  readonly hash: string;
}

const DETECTIONS = z.array(
  z.object({ name: z.string(), box: z.tuple([z.number(), z.number(), z.number(), z.number()]).readonly() }),
);
const DESCRIPTION = z.object({ paragraph: z.string(), tags: z.array(z.string()) });
/** Enough to give most photos a text of 30 words. The longer the paragraph, the more a model invents. */
const DESCRIPTION_WORDS = "75-110";

/** Makes each image's one graph. No model loads until an image needs it. */
export class GraphBuilder {
  readonly #options: ExpandOptions;
  readonly #warn: (message: string) => void;
  readonly #tower: Tower;
  readonly #features: FeatureCache;
  #generator?: Promise<GraphGenerator>;
  #detector?: Promise<Detector>;
  #captioner?: Promise<Captioner | undefined>;
  #describer?: Promise<ModelInfo & { digest: string }>;

  constructor(options: ExpandOptions, warn: (message: string) => void) {
    this.#options = options;
    this.#warn = warn;
    this.#tower = lazyTower(options);
    this.#features = new FeatureCache(this.#tower, options.cacheDir);
  }

  async graph(image: SourceImage): Promise<ImageGraph> {
    const parsed = this.#options.parseTrusted ? image.trusted.map(parsedGraph) : [];
    const given = image.annotations.filter(({ graph }) => graph);
    const parts = [...parsed, ...given.flatMap(({ graph }) => graph?.() ?? [])];
    const sources = [...(parsed.length > 0 ? ["trusted"] : []), ...given.map(({ source }) => source)];
    let kind: ImageGraph["kind"] = parts.length > 0 ? "real" : "generated";
    // People's boxes come before the detector's, and nothing is generated where people drew a whole graph.
    const boxed = image.annotations.find(({ detections }) => detections) ?? image.annotations[0];
    const vertices = parts.flatMap((part) => part.vertices);
    const facts = [...parts.flatMap(({ edges }) => edges), ...vertices.flatMap(({ attributes }) => attributes)];
    checkSize(vertices.length, facts.length);
    if (boxed && given.length === 0) {
      checkSize(boxed.detections?.length ?? 0, 0);
      const photo = boxed.detections?.length === 0 ? undefined : await readPhoto(image);
      const generated = photo ? await this.#generated(photo, boxed.detections) : { vertices: [], edges: [] };
      const description = photo && kind === "generated" && !boxed.detections && (await this.#described(photo));
      if (description) {
        // First, so that its names and colours win: the generator guesses them from a coarse grid.
        parts.push(describedGraph(description.paragraph, description.tags));
        kind = "described";
      }
      parts.push(generated);
      sources.push(boxed.source, ...(description ? ["description"] : []));
    }
    const graph = parts.length === 1 && parsed.length === 0 ? parts[0] : mergeGraphs(parts.map(withoutDoubles));
    return { graph: withoutStrays(graph, parsed.length), kind, source: [...new Set(sources)].join("+") };
  }

  async #generated(photo: Photo, known: readonly Detection[] | undefined): Promise<Graph> {
    const detections = known ?? (await this.#detected(photo));
    if (detections.length === 0) return { vertices: [], edges: [] };
    const features = await this.#features.features(photo.hash, () => photo);
    this.#generator ??= loadGraphGenerator();
    return (await this.#generator).generate(detections, features);
  }

  #detected(photo: Photo): Promise<Detection[]> {
    const variant = ["detr-resnet-50", ...Object.values(DETECTOR_SETTINGS)].join("-");
    return this.#cached(join("detections", variant), photo, DETECTIONS, async () => {
      this.#detector ??= loadDetector(this.#options);
      return (await this.#detector).detect(photo);
    });
  }

  async #described(photo: Photo): Promise<z.infer<typeof DESCRIPTION> | undefined> {
    const { describe = true, model, signal } = this.#options;
    if (!describe) return undefined;
    this.#describer ??= describerOf(model);
    const describer = await this.#describer;
    const variant = `${DESCRIPTION_WORDS}-${describer.digest}-${arithmeticOf(this.#options)}`;
    return this.#cached(join("descriptions", variant), photo, DESCRIPTION.optional(), async () => {
      this.#captioner ??= this.#openCaptioner(describer);
      const captioner = await this.#captioner;
      if (!captioner) return undefined;
      const { text } = await captioner.caption(photo.path, { paragraph: true, words: DESCRIPTION_WORDS, signal });
      const tags =
        describer.styles.includes("tags") && (await captioner.caption(photo.path, { style: "tags", signal }));
      return { paragraph: text, tags: tags ? tags.text.split(", ") : [] };
    });
  }

  /** Someone who keeps only the detector's weights on an offline machine still gets the texts that boxes can give. */
  async #openCaptioner(describer: ModelInfo): Promise<Captioner | undefined> {
    const { model, precision, threads, device, cacheDir, weights, offline, signal, onProgress, onStatus } =
      this.#options;
    const engine = { precision, threads, device, cacheDir, weights, offline, signal, onProgress, onStatus };
    try {
      return await Captioner.open(engine, { candidates: [describer] });
    } catch (error) {
      if (!(error instanceof CutlineError) || model !== undefined || !(offline || weights)) throw error;
      this.#warn(`The photos are not described, so their texts are short. ${error.message}`);
      return undefined;
    }
  }

  /** Keeps slow work on disk by image content, so that a stopped run loses nothing. A damaged entry is made again. */
  async #cached<T>(folder: string, { hash }: Photo, schema: z.ZodType<T>, make: () => Promise<T>): Promise<T> {
    const path = join(cacheRoot(this.#options.cacheDir), folder, hash.slice(0, 2), `${hash}.json`);
    const stored = await readFile(path, "utf8")
      .then((text) => schema.parse(JSON.parse(text)))
      .catch(() => undefined);
    if (stored) return stored;
    const made = await make();
    if (made) await writeAtomic(path, JSON.stringify(made));
    return schema.parse(made);
  }

  async close(): Promise<void> {
    const loaded = await Promise.all([this.#detector, this.#captioner].map((model) => model?.catch(() => undefined)));
    await Promise.all([this.#tower, ...loaded].map((model) => model?.close()));
  }
}

async function readPhoto({ file, path }: SourceImage): Promise<Photo> {
  if (!path) throw new CutlineError("file_not_found", `Cannot find the photo ${file}`);
  const image = await readImage(path);
  return { ...image, path, hash: contentHash(image.bytes) };
}

/** With no model named, it is one that can write tags too. */
async function describerOf(model: string | undefined): Promise<ModelInfo & { digest: string }> {
  const info = route(await candidatesFor(model), { style: "tags" });
  return { ...info, digest: await modelDigest(info) };
}
