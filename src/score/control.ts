import { containsPhrase, levelOf, levelRange, type Range } from "../text/words.js";
import type { Pair } from "./join.js";
import type { Measured } from "./metric.js";
import { type Share, shareOf } from "./share.js";

/** How often captions did as they were asked. Each score is over the captions that were asked for it. */
export function control(pairs: readonly Pair[]): Record<"controlPrecision" | "exactLength" | "mentionRate", Measured> {
  return {
    controlPrecision: shareOf(pairs.map(inRange)),
    exactLength: shareOf(pairs.map(exact)),
    mentionRate: shareOf(pairs.map(mentioned)),
  };
}

function holds({ min, max }: Range, count: number): boolean {
  return count >= min && count <= max;
}

/** Whether a caption is within its asked range or, where an exact count was asked, within that count's level. */
function meetsLevel({ asked: { words: range }, words }: Pair): boolean {
  if (!range) return true;
  return holds(range, words) || (range.min === range.max && holds(levelRange(levelOf(range.min)), words));
}

function inRange(pair: Pair): Share {
  return pair.asked.words && [Number(meetsLevel(pair)), 1];
}

function exact({ asked: { words: range }, words }: Pair): Share {
  return range && range.min === range.max ? [Number(words === range.min), 1] : undefined;
}

function mentioned({ asked: { mention }, candidate }: Pair): Share {
  if (mention.length === 0) return undefined;
  return [mention.filter((phrase) => containsPhrase(candidate.text, phrase)).length, mention.length];
}
