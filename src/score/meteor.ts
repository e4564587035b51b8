import snowball from "snowball-stemmers";
import { synsetsOf } from "../text/wordnet.js";
import { align, EXACT, type Match } from "./meteor-align.js";
import { METEOR_LANGUAGES, type MeteorLanguage, UNTUNED } from "./meteor-languages.js";
import { normaliseEnglish } from "./meteor-normalise.js";
import { type Item, type Measured, pooled, type Tokens } from "./metric.js";

const STAGES = ["exact", "stem", "synonym"];
const [STEM, SYNONYM] = [1, 2];

interface Word {
  text: string;
  stem: string;
  synsets: readonly number[];
  weight: number;
}

/** An image's counts. All but the last two are sums of word weights. */
type Counts = [
  candidate: number,
  reference: number,
  candidateMatched: number,
  referenceMatched: number,
  matches: number,
  chunks: number,
];
const WIDTH: Counts["length"] = 6;

/** METEOR 1.5 (Denkowski and Lavie 2014), without its paraphrase table. Each image takes its best reference. */
export function meteor(items: readonly Item[], lang = "en"): Measured {
  const language = METEOR_LANGUAGES.get(lang) ?? UNTUNED;
  const wordOf = lexicon(language);
  const read = (tokens: Tokens): Word[] => (lang === "en" ? normaliseEnglish(tokens) : tokens).map(wordOf);
  const table = new Float64Array(items.length * WIDTH);
  for (const [image, item] of items.entries()) {
    const candidate = read(item.candidate);
    const matchesOf = matcher(candidate);
    let best = -1;
    for (const reference of item.references.map(read)) {
      const counts = countsOf(candidate, reference, reference.map(matchesOf), language);
      const score = meteorOf(counts, language);
      if (score <= best) continue;
      best = score;
      table.set(counts, image * WIDTH);
    }
  }
  return pooled(table, WIDTH, (counts) => meteorOf(counts, language));
}

/** What a result's signature says of METEOR, such as "1.5-en-exact+stem+synonym-noparaphrase". */
export function meteorSignature(lang = "en"): string {
  const { weights } = METEOR_LANGUAGES.get(lang) ?? UNTUNED;
  return `1.5-${lang}-${STAGES.slice(0, weights.length).join("+")}-noparaphrase`;
}

/** Looks each distinct word up once. */
function lexicon({ stemmer, functionWords = "", delta, weights }: MeteorLanguage): (text: string) => Word {
  const stems = stemmer ? snowball.newStemmer(stemmer) : undefined;
  const light = new Set(functionWords.split(/\s+/));
  const words = new Map<string, Word>();
  return (text: string): Word => {
    const word = words.get(text) ?? {
      text,
      stem: stems?.stem(text) ?? text,
      synsets: weights.length > SYNONYM ? synsetsOf(text) : [],
      weight: light.has(text) ? 1 - delta : delta,
    };
    words.set(text, word);
    return word;
  };
}

/** Finds a reference word's matches in the candidate. One pair may match both by stem and as synonyms. */
function matcher(candidate: readonly Word[]): (word: Word) => Match[] {
  const senses = new Set(candidate.flatMap((word) => word.synsets));
  const found = new Map<Word, Match[]>();
  return (word: Word): Match[] => {
    let matches = found.get(word);
    if (matches) return matches;
    const shared = word.synsets.filter((synset) => senses.has(synset));
    matches = [];
    for (const [place, other] of candidate.entries()) {
      if (other === word) matches.push({ place, stage: EXACT });
      else {
        if (other.stem === word.stem) matches.push({ place, stage: STEM });
        if (shared.some((synset) => other.synsets.includes(synset))) matches.push({ place, stage: SYNONYM });
      }
    }
    matches.sort((a, b) => a.stage - b.stage);
    found.set(word, matches);
    return matches;
  };
}

function countsOf(candidate: Word[], reference: Word[], options: Match[][], { weights }: MeteorLanguage): Counts {
  const { matches, chunks } = align(options, candidate.length);
  let [inCandidate, inReference, count] = [0, 0, 0];
  for (const [position, match] of matches.entries()) {
    if (!match) continue;
    inCandidate += weights[match.stage] * candidate[match.place].weight;
    inReference += weights[match.stage] * reference[position].weight;
    count++;
  }
  const whole = chunks === 1 && count === candidate.length && count === reference.length;
  return [weightOf(candidate), weightOf(reference), inCandidate, inReference, count, whole ? 0 : chunks];
}

function weightOf(words: readonly Word[]): number {
  return words.reduce((sum, word) => sum + word.weight, 0);
}

function meteorOf(counts: Counts | Float64Array, { alpha, beta, gamma }: MeteorLanguage): number {
  const [candidate, reference, candidateMatched, referenceMatched, matches, chunks] = counts;
  if (matches === 0) return 0;
  const [precision, recall] = [candidateMatched / candidate, referenceMatched / reference];
  const mean = (precision * recall) / (alpha * precision + (1 - alpha) * recall);
  return mean * (1 - gamma * (chunks / matches) ** beta);
}
