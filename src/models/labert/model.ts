import type { Request } from "../../controls/request.js";
import type { Question } from "../../decode/refine.js";
import { MOST_WORDS, Words } from "../../decode/refine-words.js";
import type { MaskedModel } from "../../decode/refiner.js";
import { refined, refinedSamples } from "../../decode/refiner.js";
import type { Watch } from "../../decode/search.js";
import { Labert } from "../../networks/labert.js";
import { type Hardware, hardwareOf } from "../../tensor/device.js";
import { compile } from "../../tensor/runtime.js";
import { constant, input, splitRows, stackRows, type Values } from "../../tensor/tensor.js";
import { type Caption, captionOf } from "../caption.js";
import { loadTower } from "../compact/tower.js";
import { folderDigest, readConfig } from "../folder.js";
import type { EncodedImage, FolderFamily, ImageFile, Model, ModelInfo } from "../model.js";
import { featureReader } from "../tower.js";
import { boxesOf } from "./design.js";
import { imageFeeds, REGIONS, slotFeeds, slotInputs, WHOLE } from "./feeds.js";
import { LABERT_CONFIG, readLabert, type SavedLabert } from "./folder.js";

/** A LaBERT, ready to run. */
export interface LabertNetwork {
  readonly words: Words;
  /** Embeds the tower's features of an image, once for any number of passes. */
  embedImage(features: Values): Promise<MaskedModel>;
  close(): Promise<void>;
}

function repeated({ data, shape }: Values, batch: number): Values {
  return { ...stackRows(Array(batch).fill(data), data.length), shape: shape.with(0, batch) };
}

/** While it is `learning`, the parameters change in place, and so are fed to each run. */
export async function compileLabert(
  saved: SavedLabert,
  { learning, ...options }: Hardware & { readonly learning?: boolean },
): Promise<LabertNetwork> {
  const { design, usualLevel, vocabulary, parameters } = saved;
  const words = new Words(vocabulary);
  const tensors = Object.entries(parameters).map(([name, it]) => [
    name,
    learning ? input(name, it.shape) : constant(it),
  ]);
  const fed = learning ? parameters : {};
  const network = new Labert(design, Object.fromEntries(tensors));
  const { image, summary } = network.embedImage(REGIONS, WHOLE);
  const embedding = { image: input("image", image.shape), summary: input("summary", summary.shape) };
  const embedder = await compile({ image, summary }, hardwareOf(options));
  const filler = await compile(
    { logProbabilities: network.fill(slotInputs(words.size), embedding) },
    hardwareOf(options),
  );
  return {
    words,
    async embedImage(features: Values): Promise<MaskedModel> {
      const result = await embedder.run({ ...fed, ...imageFeeds([features], design) });
      const fill = async (level: number, questions: readonly Question[]): Promise<Float32Array[]> => {
        const [image, summary] = [result.image, result.summary].map((values) => repeated(values, questions.length));
        const { logProbabilities } = await filler.run({
          ...fed,
          image,
          summary,
          ...slotFeeds(level, questions, saved),
        });
        return splitRows(logProbabilities);
      };
      return { fill, words, usualLevel, leftToRight: design.leftToRight };
    },
    close: async (): Promise<void> => void (await Promise.all([embedder.close(), filler.close()])),
  };
}

/** A network that writes every word at once, and then revises those that it is least sure of. */
export const LABERT_FAMILY: FolderFamily = {
  async describe({ folder }): Promise<Partial<ModelInfo>> {
    await readConfig(folder, LABERT_CONFIG);
    return {
      mostWords: MOST_WORDS,
      refuses: ["skeleton", "predictSkeleton", "subject", "mention", "prefix", "maxChars", "maxTokens"],
    };
  },
  digest: ({ folder }): Promise<string> => folderDigest(folder),
  async load({ name, folder }, options): Promise<Model> {
    const saved = await readLabert(folder);
    const tower = await loadTower({ ...options, imageSize: saved.imageSize });
    const network = await compileLabert(saved, options);
    const features = featureReader(tower, options, boxesOf(saved.design));
    return {
      async encode(image: ImageFile): Promise<EncodedImage> {
        const reviser = await network.embedImage(await features(image));
        return {
          async caption(request: Request, { signal }: Watch = {}): Promise<Caption> {
            const best = await refined(reviser, request, { signal });
            return captionOf(name, request, best, () => refinedSamples(reviser, request, signal));
          },
        };
      },
      close: async (): Promise<void> => void (await Promise.all([tower.close(), network.close()])),
    };
  },
};
