// Makes a clean COCO caption read like one from a web page. The kinds of noise are those of Conceptual Captions and of the
// alt text on real sites. Their shares were set before any training, so that the discourse classifier finds about as many
// Visible and Story captions here as in Conceptual Captions.
import type { Random } from "../../src/core/random.js";
import { append } from "../../src/score/match.js";
import { countWords } from "../../src/text/words.js";
import { withName } from "../../src/train/names.js";
import { contentWords } from "../../src/train/variations.js";
import { clueRows } from "../discourse/clue.js";

/** How often a caption is wholly replaced by an off-picture sentence, and how often each of the others gets each addition. */
const SHARES = { replaced: 0.2, name: 0.35, date: 0.3, opinion: 0.15, aside: 0.15 };
/** A longer aside would drown the caption. */
const MOST_WORDS = 16;
/** An aside is drawn from those that share a word with the caption, where there are this many. */
const ENOUGH_ON_TOPIC = 5;

const list = (items: string): string[] => items.split(", ");

const MONTHS = list("January, February, March, April, May, June, July, August, September, October, November, December");
const OCCASIONS = list(
  "last weekend, this morning, on Saturday, on Tuesday afternoon, earlier this year, during the festival, on our last day, " +
    "in early autumn, a few years ago, at the annual event, during our trip, before the opening, over the holidays",
);
const OPINIONS = list(
  "I love this, So beautiful, My favorite, What a day, Too cute, Simply stunning, The best ever, Such a great idea, " +
    "Not bad at all, Worth the wait, Perfect for summer, You have to see this, Good times, Living the dream, Just amazing",
);

function dateOf(random: Random): string {
  const [day, month, year] = [random.integer(1, 28), random.pick(MONTHS), random.integer(1995, 2019)];
  return random.pick([`in ${year}`, `in ${month} ${year}`, `on ${month} ${day}`, random.pick(OCCASIONS)]);
}

const lowered = (text: string): string => text.replace(/^(An?|The|Two|Some|There)\b/, (word) => word.toLowerCase());
const capitalised = (text: string): string => text[0].toUpperCase() + text.slice(1);

/** Real web captions that Clue's annotators found to tell a story, and to say nothing visible. Each is one sentence. */
function readAsides(data: string): string[] {
  const texts = clueRows(data)
    .filter(({ Visible, Story }) => Visible === "0" && Story === "1")
    .map(({ caption }) => caption.replace(/[ .!?]+$/, "").replace(/ (?=[,:;]|'\w|n't)/g, ""));
  return [...new Set(texts)].filter((text) => /^[a-z][a-z ,:;'-]+$/.test(text) && countWords(text) <= MOST_WORDS);
}

/** Gives a function from a clean caption to a web-like one. */
export function webCaptioner(data: string): (caption: string, random: Random) => string {
  const asides = readAsides(data);
  const byWord = new Map<string, string[]>();
  for (const aside of asides) for (const word of contentWords(aside)) append(byWord, word, aside);

  // On a page, the words that stray from the picture are still about its topic.
  const asideFor = (caption: string, random: Random): string => {
    const onTopic = contentWords(caption).flatMap((word) => byWord.get(word) ?? []);
    return random.pick(onTopic.length >= ENOUGH_ON_TOPIC ? onTopic : asides);
  };

  return (caption: string, random: Random): string => {
    if (random.chance(SHARES.replaced)) return `${capitalised(asideFor(caption, random))}.`;
    const named = random.chance(SHARES.name) ? withName(caption, random) : undefined;
    let text = (named?.text ?? caption).replace(/\.$/, "");
    if (random.chance(SHARES.date)) text = `${text} ${dateOf(random)}`;
    if (random.chance(SHARES.aside)) text = `${text}, ${asideFor(caption, random)}`;
    if (random.chance(SHARES.opinion)) text = `${random.pick(OPINIONS)}: ${lowered(text)}`;
    return `${text}.`;
  };
}
