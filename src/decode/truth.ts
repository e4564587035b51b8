// The chance that a description has no false word. One unsure word is enough to make it false, and a mean over all its
// tokens hides that word. So each content word gets a risk from its own probability.
import { ENGLISH } from "../languages/english.js";
import { bare } from "../text/words.js";

/** A token of an English caption. */
export interface Written {
  /** The caption so far, this token included. */
  readonly text: string;
  /** Zero for a token that the request imposed. */
  readonly logProbability: number;
}

/** Fitted to the words that readers corrected in drafts. `recipes/large/checks.ts` prints the two side by side. */
const RISK = { least: 0.02, most: 0.55, power: 4 };

/** The chance that a content word is false, from the probability that the model gave it. */
export function riskOf(probability: number): number {
  return RISK.least + (RISK.most - RISK.least) * (1 - probability) ** RISK.power;
}

/** Each content word, and the probability of its letters and digits. */
export function wordProbabilities(tokens: readonly Written[]): [word: string, probability: number][] {
  const words = (tokens.at(-1)?.text ?? "").split(" ").map(bare);
  const totals = new Map<number, number>();
  for (const [at, { text, logProbability }] of tokens.entries()) {
    if (!/[\p{L}\p{N}]/u.test(text.slice(tokens[at - 1]?.text.length))) continue;
    const word = text.split(" ").length - 1;
    totals.set(word, (totals.get(word) ?? 0) + logProbability);
  }
  return [...totals]
    .filter(([word]) => !ENGLISH.dangles(words[word]))
    .map(([word, total]) => [words[word], Math.min(1, Math.exp(total))]);
}

export function chanceOfTruth(tokens: readonly Written[]): number {
  return wordProbabilities(tokens).reduce((chance, [, probability]) => chance * (1 - riskOf(probability)), 1);
}

/** "Black-and-white photo." is safe, and says nothing. */
const LEAST_CONTENT_WORDS = 3;

/** The chance of truth, with each content word that a finished description lacks counted as a sheer guess. */
export function worthOf(tokens: readonly Written[]): number {
  const lacking = Math.max(0, LEAST_CONTENT_WORDS - wordProbabilities(tokens).length);
  return chanceOfTruth(tokens) * (1 - RISK.most) ** lacking;
}

/** The search picks the words that look safest, so they are less safe than they look. Fitted to its corrected drafts. */
const OPTIMISM = 1.5;

/** The confidence of a description that a search has found. */
export function calibrated(tokens: readonly Written[]): number {
  return chanceOfTruth(tokens) ** OPTIMISM;
}
