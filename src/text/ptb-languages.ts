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
