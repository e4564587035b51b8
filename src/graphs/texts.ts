import { Random } from "../core/random.js";
import { countWords, levelRange, MAX_LEVEL } from "../text/words.js";
import { type Exploration, explore, type Step } from "./explore.js";
import type { MentionGraph } from "./mentions.js";
import { outlineOf, type Thing } from "./outline.js";
import { wordParagraph } from "./wording/paragraph.js";
import { wordSentence } from "./wording/sentence.js";

export interface TextOptions extends Exploration {
  readonly count: number;
  readonly paragraph: boolean;
}

/** CLID's captions end at this level. */
const LAST_CAPTION_LEVEL = 7;
/** "A dog." teaches nothing. */
const FEWEST_WORDS = 4;
/** Below 1, this leans the stops toward the long end, where trusted data is scarce. */
const LEAN = 0.6;
const TRIES = 4;
/** A text may repeat one run of four words for every this many words. */
const WORDS_PER_REPEAT = 100;

function repeats(text: string): number {
  const words = text.toLowerCase().replace(/[.,]/g, "").split(" ");
  const runs = words.slice(3).map((_, at) => words.slice(at, at + 4).join(" "));
  return runs.length - new Set(runs).size;
}

/** The same for two texts that tell the same facts, in whatever order or words. */
function contentOf(steps: readonly Step[], things: readonly Thing[]): string {
  const facts = steps.flatMap(({ thing, link, adjectives = [] }) => {
    const at = things.indexOf(thing);
    const linked = link ? [`${things.indexOf(link.subject)} ${link.verb} ${link.preposition} ${at}`] : [];
    return [String(at), ...linked, ...adjectives.map(({ text }) => `${at} ${text}`)];
  });
  return [...new Set(facts)].sort().join();
}

/** The largest number from 1 to `most` that passes, by bisection, or else 1. */
function largest(most: number, passes: (value: number) => boolean): number {
  let [low, high] = [1, most];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (passes(middle)) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** Up to `count` different texts about a graph. A graph with little in it gives fewer and shorter ones. */
export function textsOf(graph: MentionGraph, options: TextOptions, random: Random): string[] {
  const things = outlineOf(graph);
  const word = options.paragraph ? wordParagraph : wordSentence;
  const limit = levelRange(options.paragraph ? MAX_LEVEL : LAST_CAPTION_LEVEL).max;
  const texts = new Set<string>();
  const contents = new Set<string>();
  // The longest comes first, so that a small graph's few texts include its fullest.
  for (let slot = options.count - 1; slot >= 0; slot--) {
    for (let tries = 0; tries < TRIES; tries++) {
      const walk = explore(things, options, random);
      if (walk.length === 0) return [];
      const style = random.integer(0, 2 ** 31);
      const worded = (length: number): string => word(walk.slice(0, length), new Random(style));
      const most = Math.min(limit, countWords(worded(walk.length)));
      // The random stop. Each text draws from its own stretch of the range, so that an image's lengths spread.
      const stop = Math.min(
        limit,
        FEWEST_WORDS + (most + 4 - FEWEST_WORDS) * ((slot + random.next()) / options.count) ** LEAN,
      );
      let length = largest(walk.length, (steps) => countWords(worded(steps)) <= stop);
      let text = worded(length);
      const flawed = (): boolean => repeats(text) > Math.floor(countWords(text) / WORDS_PER_REPEAT);
      while (tries === TRIES - 1 && length > 1 && flawed()) text = worded(--length);
      const content = contentOf(walk.slice(0, length), things);
      const words = countWords(text);
      if (words < FEWEST_WORDS || words > limit || flawed() || contents.has(content) || texts.has(text)) continue;
      contents.add(content);
      texts.add(text);
      break;
    }
  }
  return [...texts];
}
