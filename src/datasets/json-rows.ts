import { isInteger, isSafeNumber, parse as parseExactly } from "lossless-json";
import { messageOf } from "../core/errors.js";
import { dataError } from "./place.js";
import type { Row } from "./row.js";

const MAX_OBJECT_MIB = 256;

/** Streams one object a line. A line that is not an object is a faulty row, and the next line starts afresh. */
export async function* jsonLineRows(path: string, lines: AsyncIterable<string>): AsyncGenerator<Row> {
  let line = 0;
  for await (const text of lines) {
    line++;
    if (text.trim()) yield toRow(path, line, text.trim().replace(/,$/, ""));
  }
}

/** Streams objects that may span lines: the items of an array, or one after another as `jq` prints them. */
export async function* jsonBlockRows(path: string, lines: AsyncIterable<string>): AsyncGenerator<Row> {
  let line = 0;
  let arrayLine = 0;
  let objectLine = 0;
  let depth = 0;
  let pending = "";
  for await (const text of lines) {
    line++;
    let start = 0;
    let quoted = false;
    for (let i = 0; i < text.length; i++) {
      const char = text[i];
      if (depth === 0) {
        if (char === "{") [depth, start, objectLine] = [1, i, line];
        else if (char === "[" && !arrayLine) arrayLine = line;
        else if (char === "]" && arrayLine) arrayLine = 0;
        else if (!/[\s,]/.test(char)) {
          throw dataError(path, line, `expected a JSON object, got ${JSON.stringify(text.slice(i, i + 40))}.`);
        }
      } else if (char === '"') quoted = !quoted;
      else if (quoted) i += char === "\\" ? 1 : 0;
      else if (char === "{") depth++;
      else if (char === "}" && --depth === 0) {
        yield toRow(path, objectLine, pending + text.slice(start, i + 1));
        pending = "";
      }
    }
    if (quoted) throw dataError(path, line, "a JSON string is not closed.");
    if (depth > 0) pending += `${text.slice(start)}\n`;
    if (pending.length > MAX_OBJECT_MIB * 2 ** 20) {
      throw dataError(path, objectLine, `the JSON object is longer than ${MAX_OBJECT_MIB} MiB.`);
    }
  }
  if (depth > 0) throw dataError(path, objectLine, "the JSON object that starts here is not closed.");
  if (arrayLine) throw dataError(path, arrayLine, "the JSON array that starts here is not closed.");
}

function toRow(path: string, line: number, text: string): Row {
  const faulty = (cause: string): Row => ({ line, fields: new Map(), error: dataError(path, line, cause) });
  let value: unknown;
  try {
    value = parseJson(withoutNaN(text));
  } catch (error) {
    const hint = /\\[^"\\/bfnrtu]/.test(text) ? " Write a backslash as \\\\." : "";
    return faulty(`not valid JSON (${messageOf(error)}).${hint}`);
  }
  if (typeof value !== "object" || value === null || Array.isArray(value)) {
    return faulty(`expected a JSON object, got ${text.slice(0, 40)}.`);
  }
  return { line, fields: new Map(Object.entries(value)) };
}

/** Python writes NaN for what pandas read as an empty cell. */
function withoutNaN(text: string): string {
  if (!text.includes("NaN")) return text;
  return text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|\bNaN\b/g, (token) => (token === "NaN" ? "null" : token));
}

/** `JSON.parse` would round a 64-bit id, so those become bigints. The exact parser is slower, and runs only then. */
function parseJson(text: string): unknown {
  if (!/[:,[]\s*-?\d{16}/.test(text)) return JSON.parse(text);
  return parseExactly(text, null, (digits) =>
    isInteger(digits) && !isSafeNumber(digits) ? BigInt(digits) : Number(digits),
  );
}
