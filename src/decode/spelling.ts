// What a model may write between two spaces. It leaves out line breaks, brackets, bullets and markdown.

const MAX_CHUNK_LENGTH = 28;

const RUN = String.raw`[\p{L}\p{N}][\p{L}\p{N}\p{M}]*`;
const JOINT = String.raw`(?:[-'’/&]|(?<=\d)[.,:](?=\d))`;
const CLOSING = `(?:[,;.!?]"?|"[,;.!?]?)?`;
const WORD = new RegExp(`^"?[$€£]?${RUN}(?:${JOINT}${RUN}){0,3}(?:(?<=s)['’]|(?<=\\d)%)?${CLOSING}$`, "u");
/** A repeated syllable, or a word run into a number: "3rd" and "35mm" are words, "11dogs" is not. */
const JUNK = /(\p{L}+)\1{3}|\d\p{Ll}{3}|\p{Ll}{2}\d/u;
const AFTER_GIVEN = new RegExp(`^(?:['’]s)?${CLOSING}$`, "u");

/** Whether a chunk is whole: `written` by the model, after any part of it that was `given` by the user. */
export function isWord(given: string, written: string): boolean {
  if (written.length > MAX_CHUNK_LENGTH || JUNK.test(written)) return false;
  if (given === "") return WORD.test(written);
  if (/(^|[^\p{L}\p{N}.,!?])"$|[-([]$/u.test(given)) return written === '"' || WORD.test(written);
  // The user's own word stays whole, and its punctuation is not doubled.
  return /[.,;:!?]"?$/.test(given) ? written === '"' : AFTER_GIVEN.test(written);
}

/** Whether the chunk is whole or one more character could make it so. `quoted`: a quotation is open before it. */
export function canBecomeWord(given: string, written: string, quoted: boolean): boolean {
  const chunk = given + written;
  const opens = chunk.startsWith('"');
  if (opens && quoted && given === "") return false;
  const closings = chunk.slice(Number(opens)).split('"').length - 1;
  if (written.includes('"') && closings > Number(opens || quoted)) return false;
  return isWord(given, written) || isWord(given, `${written}s`) || isWord(given, `${written}0`);
}
