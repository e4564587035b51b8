import { stringify } from "lossless-json";
import type { Outcome } from "./run.js";

/** Reserved on every line, so that a passed-through field has one name whether its row succeeded or not. */
const RESULT_FIELDS = new Set([
  "file",
  "text",
  "lang",
  "skeleton",
  "words",
  "confidence",
  "forced",
  "model",
  "review",
  "alternatives",
  "error",
]);

/** An outcome as one line of JSON, without the line ending. */
export function resultLine(outcome: Outcome): string {
  const entries: [string, unknown][] = Object.entries({ file: outcome.file, ...resultOf(outcome) });
  const fields = outcome.fields ?? new Map<string, unknown>();
  for (const [name, value] of fields) {
    let free = name;
    while (RESULT_FIELDS.has(free) || (free !== name && fields.has(free))) free = `input_${free}`;
    entries.push([free, value]);
  }
  // JSON lets these stand raw, but terminals obey the first range and some readers split lines at the others.
  return String(stringify(Object.fromEntries(entries))).replace(
    /[\u007f-\u009f\u2028\u2029]/g,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

function resultOf(outcome: Outcome): Record<string, unknown> {
  if ("error" in outcome) return { error: { code: outcome.error.code, message: outcome.error.message } };
  const { text, lang, skeleton, words, confidence, forced, model, review, alternatives } = outcome.caption;
  return { text, lang, skeleton, words, confidence, forced, model, review, alternatives };
}
