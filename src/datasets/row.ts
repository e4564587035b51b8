import type { CutlineError } from "../core/errors.js";

/** A row of a table, or a JSON object. */
export interface Row {
  /** Where the row starts in its file, from 1. */
  line: number;
  /** By name as written. A table's values are trimmed strings. */
  fields: Map<string, unknown>;
  /** Set when this row alone is faulty. `fields` then holds what could be read. */
  error?: CutlineError;
}

/** The form in which names are compared: "Max chars", "max-chars" and "maxChars" are one name. */
export function nameKey(name: string): string {
  return name
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\s\p{Cf}_-]/gu, "");
}
