import type { Tokenizer } from "../text/tokenizer.js";
import type { Step } from "./scorer.js";

/** Tokens with the caption's text after each, going on from `before`. */
export function stepsOf(tokenizer: Tokenizer, before: string, tokens: readonly number[]): Omit<Step, "parent">[] {
  const decoder = new TextDecoder();
  let text = before;
  return tokens.map((token) => {
    text += decoder.decode(tokenizer.pieces[token], { stream: true });
    return { token, text: before === "" ? text.replace(/^ /, "") : text };
  });
}

/** A model writes a space before a word, not after: so the prefix gains one at its start and loses one at its end. */
export function prefixTokens(tokenizer: Tokenizer, prefix: string): number[] {
  return prefix === "" ? [] : tokenizer.encode(` ${prefix.replace(/ $/, "")}`);
}
