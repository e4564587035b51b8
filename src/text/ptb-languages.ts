// The Treebank's rules are English ones: they keep "l'homme" whole, take "mar." for March and "।" for a word.

const ELIDED = [
  "[cdjlmnstv]|qu|jusqu|lorsqu|puisqu|quoiqu|quelqu",
  "un|gl|(?:a|da|de|ne|su|co|que|be)ll|quest|sant|nessun|ciascun|qualcos|cos|dov|com|anch|tutt|mezz|senz",
].join("|");
const IN_WORD = String.raw`[\p{L}\p{N}][\p{L}\p{N}\p{M}]*`;
const TOKEN = new RegExp(
  [
    `(?:${ELIDED})'`,
    String.raw`(?<=\p{L})'s(?![\p{L}\p{M}])`,
    String.raw`\p{Nd}+(?:[.,:/]\p{Nd}+)+(?:-${IN_WORD})*`,
    String.raw`${IN_WORD}(?:(?:-|'(?!s(?![\p{L}\p{M}])))${IN_WORD})*`,
    String.raw`[\p{Sc}%&°]`,
  ].join("|"),
  "gu",
);

/** Lower-case words of French, Italian, German, Spanish or Hindi. An elided word is a token: "l'", "homme". */
export function lexOtherLanguage(caption: string): string[] {
  const text = caption
    .toLowerCase()
    .replace(/[\u00ad\u200c\u200d]/g, "")
    .replace(/[’ʼ´`]/g, "'")
    .replace(/[‐‑]/g, "-");
  return text.normalize("NFC").match(TOKEN) ?? [];
}

function wholeWords(words: string): string {
  return String.raw`(?<![\p{L}'’-])(?:${words.trim().split(/\s+/).join("|")})(?![\p{L}-])`;
}

const OTHER_SIGNS = new RegExp(
  [
    wholeWords(`un une una uno unos unas el la le les los las il gli des del della du di è en et y con dans sur avec sobre
      der das dem ein eine einem einen einer und mit auf im zwei deux dos`),
    String.raw`[¿¡ß]|[\u0900-\u097f]+`,
  ].join("|"),
  "giu",
);
/** "l'homme", but not the names "L'Oréal" and "d'Artagnan". */
const ELISIONS = /(?<![\p{L}'’])(?:[cdjlmnsCDJLMNS]|[Qq]u|[Uu]n|\p{L}{1,2}ll)['’](?=[aeiouhàâèéêîôœ])(?!oeuvre)/gu;
const ENGLISH_SIGNS = new RegExp(
  `${wholeWords("the of with and is are at to for from by this that his her its it two near")}|['’][st]\\b`,
  "giu",
);
/** These are words in the other languages too. */
const WEAK_ENGLISH_SIGNS = new RegExp(wholeWords("a an in on"), "giu");

/** Whether a caption shows more signs of one of the five other languages than of English. */
export function seemsOtherLanguage(caption: string): boolean {
  const count = (signs: RegExp): number => caption.match(signs)?.length ?? 0;
  const other = count(OTHER_SIGNS) + count(ELISIONS);
  return other > 0 && other > 3 * count(ENGLISH_SIGNS) + count(WEAK_ENGLISH_SIGNS);
}
