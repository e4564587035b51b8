import type { Request } from "../controls/request.js";
import type { Decoded } from "../decode/search.js";
import { skeletonOf } from "../text/skeleton.js";
import { countWords } from "../text/words.js";

export interface Alternative {
  text: string;
  /** How many words `text` has. */
  words: number;
  /** From 0 to 1: how sure the model was of its words. For a description, it estimates the chance that none is false. */
  confidence: number;
  /** Whether the decoder overrode the model to keep a control. */
  forced: boolean;
}

export interface Caption extends Alternative {
  lang: string;
  /** The plan that the caption came from or, where there was none, the lemmas of its nouns and verbs. Always English. */
  skeleton: string[];
  model: string;
  /** Whether `confidence` is below `minConfidence`. Present when that was given. */
  review?: boolean;
  /** Sampled captions. Present when `count`, `topP` or `seed` was given. */
  alternatives?: Alternative[];
}

function summarise({ text, confidence, forced }: Decoded): Alternative {
  return { text, words: countWords(text), confidence: Number(confidence.toFixed(4)), forced };
}

/** The result for a request whose `skeleton` is the plan, if any. `samples` is called only where they are asked for. */
export async function captionOf(
  model: string,
  request: Request,
  best: Decoded,
  samples: () => Promise<Decoded[]>,
): Promise<Caption> {
  const { text, ...rest } = summarise(best);
  const lang = request.tag ?? request.lang;
  const skeleton = request.skeleton?.slice() ?? (/^en\b/.test(lang) ? skeletonOf(text) : []);
  const caption: Caption = { text, lang, skeleton, ...rest, model };
  if (request.minConfidence !== undefined) caption.review = caption.confidence < request.minConfidence;
  if ((request.count ?? request.topP ?? request.seed) !== undefined) {
    caption.alternatives = (await samples()).map(summarise);
  }
  return caption;
}
