import { fold } from "../words.js";
import { FUNCTION_WORDS } from "./function-words.js";

const TOKEN =
  /\d+(?:[.,:]\d+)+|[\p{L}\p{N}][\p{L}\p{N}\p{M}]*(?:-[\p{L}\p{N}][\p{L}\p{N}\p{M}]*){0,4}|'(?:s|re|m|ll|ve|d)(?!\p{L})|[,.;:!?&()]/gu;
const LONGEST_PHRASE = 3;

function standardMark(piece: string): string {
  if (/^[;:!?]$/.test(piece)) return ".";
  return /^[()]$/.test(piece) ? "," : piece;
}

/** Lower-case words, commas and stops. A fixed phrase such as "in front of" is one token. */
export function tokensOf(text: string): string[] {
  const plain = fold(text)
    .replace(/\b(?:can't|cannot|won't)|n't\b/g, " not")
    .replace(/s'(?= \p{L})/gu, "s 's");
  const pieces = (plain.match(TOKEN) ?? []).map(standardMark);
  const tokens: string[] = [];
  for (let at = 0; at < pieces.length; ) {
    // In "the inside of a boat", "inside" is a noun.
    let length = pieces[at - 1] === "the" && pieces[at].endsWith("side") ? 1 : LONGEST_PHRASE;
    while (length > 1 && !FUNCTION_WORDS.has(pieces.slice(at, at + length).join(" "))) length--;
    tokens.push(pieces.slice(at, at + length).join(" "));
    at += length;
  }
  return tokens;
}
