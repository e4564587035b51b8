import { levelOf } from "../text/words.js";
import { askedLevel } from "./asked.js";
import type { Pair } from "./join.js";
import { append } from "./match.js";
import { type Measures, scoresOf } from "./measures.js";
import { METRICS, type ScoreName } from "./names.js";
import type { LevelScores } from "./types.js";

const CONTROL: readonly ScoreName[] = METRICS.control;

/** As in CLID, a level's quality is that of the captions which fall in it: a miss costs control precision instead. */
export function scoresByLevel(pairs: readonly Pair[], measures: Measures): LevelScores[] {
  const groups = new Map<number, number[]>();
  for (const [at, { asked, words }] of pairs.entries()) append(groups, askedLevel(asked) ?? levelOf(words), at);
  return [...groups]
    .sort(([a], [b]) => a - b)
    .map(([level, all]) => {
      const inLevel = all.filter((at) => {
        const { asked, words } = pairs[at];
        return levelOf(words) === level && (words > 0 || !asked.words);
      });
      const scores = scoresOf(measures, (metric, name) => {
        if (CONTROL.includes(name)) return metric.corpus(all);
        return inLevel.length > 0 ? metric.corpus(inLevel) : Number.NaN;
      });
      return { level, captions: all.length, inLevel: inLevel.length, scores };
    });
}
