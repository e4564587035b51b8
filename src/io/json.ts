import { isInteger, isSafeNumber, parse as parseExactly } from "lossless-json";
import { CutlineError, messageOf } from "../core/errors.js";
import { isTooDeep, TOO_DEEP } from "../core/nesting.js";
import { dataError, nameKey } from "./row.js";

export type JsonObject = Record<string, unknown>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** An object's field, in whatever letter case its name was written. */
export function field(object: JsonObject, name: string): unknown {
  if (name in object) return object[name];
  for (const key in object) if (nameKey(key) === nameKey(name)) return object[key];
  return undefined;
}

/** The objects in a list field. `where` names the owner in messages. An absent or null field is an empty list. */
export function objectList(owner: JsonObject, name: string, where: string): JsonObject[] {
  const list = field(owner, name) ?? [];
  if (!Array.isArray(list)) throw new CutlineError("invalid_data", `${where}: expected a list in "${name}".`);
  const bad = list.findIndex((item) => !isObject(item));
  if (bad >= 0) throw new CutlineError("invalid_data", `${where}, ${name}[${bad}]: expected a JSON object.`);
  return list;
}

/** `JSON.parse`, except that NaN is null, and that an integer it would round, such as a 64-bit id, is a bigint. */
export function parseJson(written: string): unknown {
  const text = withoutNaN(written);
  const value = JSON.parse(text);
  if (isTooDeep(value)) throw new Error(TOO_DEEP);
  // The exact parser is slower, and runs only where it can matter.
  return /[:,[]\s*-?\d{16}/.test(text) ? parseExactly(text, null, exactNumber) : value;
}

/** For what cutline stored itself, where a line that a kill cut short is no error. */
export function jsonOrNothing(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function exactNumber(digits: string): number | bigint {
  return isInteger(digits) && !isSafeNumber(digits) ? BigInt(digits) : Number(digits);
}

/** Words a failure of `parseJson` on `text`, which starts at `firstLine` of its file. */
export function jsonError(path: string, firstLine: number, text: string, error: unknown): CutlineError {
  const position = Number(/position (\d+)/.exec(messageOf(error))?.[1] ?? 0);
  const line = firstLine + text.slice(0, position).split("\n").length - 1;
  const hint = /\\[^"\\/bfnrtu]/.test(text) ? " Write a backslash as \\\\." : "";
  return dataError(path, line, `not valid JSON (${messageOf(error)}).${hint}`);
}

/** Python writes NaN for what pandas read as an empty cell. */
function withoutNaN(text: string): string {
  if (!text.includes("NaN")) return text;
  return text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|\bNaN\b/g, (token) => (token === "NaN" ? "null" : token));
}
