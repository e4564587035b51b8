import { countChars, fold } from "../../src/text/words.js";

export function moved(list: readonly string[], from: number, to: number): string[] {
  return list.toSpliced(from, 1).toSpliced(to, 0, list[from]);
}

/** Why `phrase` cannot join `list`, if it cannot. */
export function phraseFault(list: readonly string[], phrase: string, most: number, chars: number): string | undefined {
  if (list.some((other) => fold(other) === fold(phrase))) return "That is already in the list.";
  if (list.length >= most) return `The list holds at most ${most}.`;
  if (countChars(phrase) > chars) return `A phrase has at most ${chars} characters.`;
  return undefined;
}
