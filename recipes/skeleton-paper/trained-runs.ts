import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { NO_CONTROLS } from "../../src/controls/request.js";
import { Random } from "../../src/core/random.js";
import { skeletonFrom } from "../../src/decode/plan.js";
import { readImage } from "../../src/images/source.js";
import { Captioner, type Controls } from "../../src/index.js";
import { readCompact } from "../../src/models/compact/folder.js";
import { CompactEncoding, compileNetwork } from "../../src/models/compact/model.js";
import { lazyTower } from "../../src/models/compact/tower.js";
import { featureReader } from "../../src/models/tower.js";
import { textsOf } from "../coco-texts.js";
import { compactPhotos } from "../compact/photos.js";
import { type DevPhoto, keptCaptions, type Row, starterDev } from "../measuring.js";
import type { Places } from "../report.js";
import { type Text, trainOnce, writeRows } from "../training.js";
import { type Corpus, MIN_FREQUENCY, PHOTOS, RUNS, SETTINGS } from "./runs.js";
import { webCaptioner } from "./web-captions.js";

/** What a model folder records of its training. */
export interface Training {
  minutes: number;
  /** Before the first step, and after each fifth of the run. */
  devLosses: number[];
}

/** Trains each run and captions with it when that is first needed, and keeps both in the work folder. */
export class TrainedRuns {
  readonly places: Places;

  constructor(places: Places) {
    this.places = places;
  }

  /** A web-like corpus has `most` captions of each photo. */
  #rows(corpus: Corpus, photos: readonly Omit<DevPhoto, "file">[], most: number): Text[] {
    const fromWeb = corpus === "web" ? webCaptioner(this.places.data) : undefined;
    return photos.flatMap(({ path, captions }, index) => {
      const [clean, random] = [textsOf({ captions }), new Random(index)];
      const some = (): string[] => random.shuffled(clean).slice(0, most);
      return (fromWeb ? some().map((text) => fromWeb(text, random)) : clean).map((text) => ({ file_name: path, text }));
    });
  }

  trainingRows(corpus: Corpus): Text[] {
    const { data, photos } = this.places;
    const chosen = compactPhotos(data).slice(0, PHOTOS);
    const found = chosen.map(({ file, captions }) => ({ path: join(photos, file), captions }));
    return this.#rows(corpus, found, 1);
  }

  async model(name: string): Promise<string> {
    const { data, work, threads } = this.places;
    const { corpus, from, skeletonsFrom, ...run } = RUNS[name];
    const [out, dev] = [name, `${corpus}-dev.jsonl`].map((file) => join(work, file));
    const rows = async (): Promise<Text[]> => {
      await writeRows(dev, this.#rows(corpus, await starterDev(data), Infinity));
      return this.trainingRows(corpus);
    };
    await trainOnce(rows, {
      ...SETTINGS,
      ...run,
      from: from && (await this.model(from)),
      skeletonsFrom: skeletonsFrom && (await this.model(skeletonsFrom)),
      minFrequency: run.conditioning === "none" ? undefined : MIN_FREQUENCY,
      dev,
      out,
      threads,
    });
    return out;
  }

  async training(name: string): Promise<Training> {
    const { training } = JSON.parse(await readFile(join(await this.model(name), "config.json"), "utf8"));
    return { minutes: training.minutes, devLosses: training.devLosses };
  }

  /** Each photo's likeliest skeleton. A model's own search favours longer ones, as it does longer captions. */
  async likeliestSkeletons(name: string, photos: readonly DevPhoto[]): Promise<(string[] | undefined)[]> {
    const { imageSize, writer, predictor = writer } = await readCompact(await this.model(name));
    const options = { threads: this.places.threads, cacheFeatures: true };
    const [tower, network] = [lazyTower({ ...options, imageSize }), await compileNetwork(predictor, options)];
    const featuresOf = featureReader(tower, options);
    const skeletons = [];
    for (const { path } of photos) {
      const encoding = new CompactEncoding(network, await featuresOf(await readImage(path)));
      const plan = await encoding.plan(NO_CONTROLS, writer.design.skeletonType, { lengthPenalty: 0 });
      skeletons.push(skeletonFrom(plan, NO_CONTROLS));
    }
    await Promise.all([tower.close(), network.close()]);
    return skeletons;
  }

  async captions(
    name: string,
    set: string,
    photos: readonly DevPhoto[],
    ask?: (photo: DevPhoto, index: number) => Controls,
  ): Promise<Row[]> {
    const { work, threads } = this.places;
    const captioner = await Captioner.load({ model: await this.model(name), threads, cacheFeatures: true });
    const path = join(work, "captions", `${name}.${set}.jsonl`);
    return keptCaptions(path, captioner, photos, ask).finally(() => captioner.close());
  }
}
