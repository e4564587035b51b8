export interface MeteorLanguage {
  /** How much recall weighs against precision. */
  alpha: number;
  /** The exponent of the penalty for fragments. */
  beta: number;
  /** The largest penalty. */
  gamma: number;
  /** What a content word weighs. A function word weighs the rest of 1. */
  delta: number;
  /** The weights of an exact match, then of a stem and a synonym where the language has them. */
  weights: readonly number[];
  /** The name of its Snowball stemmer. */
  stemmer?: string;
  /** The commonest closed-class words only: METEOR takes a word for a function word if it is 1 in 1,000 of news text. */
  functionWords?: string;
}

/** METEOR 1.5's settings for a language that it was not tuned on. */
export const UNTUNED: MeteorLanguage = { alpha: 0.75, beta: 1.4, gamma: 0.7, delta: 0.5, weights: [1] };

/** The numbers are METEOR 1.5's, for its ranking task (Denkowski and Lavie 2014). */
export const METEOR_LANGUAGES: ReadonlyMap<string, MeteorLanguage> = new Map(
  Object.entries({
    en: {
      alpha: 0.85,
      beta: 0.2,
      gamma: 0.6,
      delta: 0.75,
      weights: [1, 0.6, 0.8],
      stemmer: "english",
      functionWords: `a an the this that some all no other more one two
        i you he she it we they his her its their who which what there
        about after as at by for from in into of on out over to up with
        and but if or so than when also not
        am is are was were be been has have had can could will would
        ' s 't -lrb- -rrb- $`,
    },
    fr: {
      alpha: 0.9,
      beta: 1.4,
      gamma: 0.6,
      delta: 0.65,
      weights: [1, 0.2],
      stemmer: "french",
      functionWords: `le la les l' un une des du de d' au aux ce cette ces c' son sa ses leur deux
        il elle ils on nous je se s' qui que qu' y à dans en par pour sur avec et ou mais comme ne n' pas plus
        est sont a ont été être`,
    },
    de: {
      alpha: 0.95,
      beta: 1,
      gamma: 0.55,
      delta: 0.55,
      weights: [1, 0.8],
      stemmer: "german",
      functionWords: `der die das den dem des ein eine einen einem einer er sie es ich wir sich
        an am auf aus bei bis durch für im in mit nach über um von vom vor zu zum zur
        und oder aber als wie dass auch nicht noch nur so ist sind war sein hat haben wird werden`,
    },
    es: {
      alpha: 0.65,
      beta: 1.3,
      gamma: 0.5,
      delta: 0.8,
      weights: [1, 0.8],
      stemmer: "spanish",
      functionWords: `el la los las lo un una este esta su sus dos se le que a al con de del en entre para por sin sobre
        y o pero como no más ya es son está fue ha han`,
    },
    it: { ...UNTUNED, weights: [1, 0.5], stemmer: "italian" },
  }),
);
