import { lexOtherLanguage } from "./ptb-languages.js";
import { lexTreebank } from "./ptb-lexer.js";

/** The kit means to drop brackets too, but lists them in capitals after it has lower-cased the text. */
const PUNCTUATION = new Set(["''", "'", "``", "`", ".", "?", "!", ",", ":", "-", "--", "...", ";"]);

/**
 * A caption's tokens as the COCO kit leaves them: in lower case and without punctuation. "1 1/2" is one token, with a
 * no-break space. Other languages than English get rules of their own.
 */
export function ptbTokens(text: string, lang: string = "en"): string[] {
  const composed = text.normalize("NFC");
  if (lang !== "en") return lexOtherLanguage(composed);
  return lexTreebank(composed).filter((token) => !PUNCTUATION.has(token));
}
