import { createReadStream } from "node:fs";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { CutlineError, fileError, messageOf, systemCode } from "../../core/errors.js";
import { parseJson } from "../../datasets/json.js";
import { faultAt } from "../../datasets/records.js";
import { readStart } from "../../images/source.js";

const MAX_ITEM_MIB = 64;
const HEAD_BYTES = 65_536;
const [QUOTE, BACKSLASH, COMMA, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\,[]{}');

async function* contents(path: string): AsyncGenerator<Buffer> {
  try {
    const zipped = (await readStart(path, 2)).toString("hex") === "1f8b";
    const file = createReadStream(path, { highWaterMark: 2 ** 20 });
    // A failure anywhere in the pipeline surfaces when its last stream is read.
    yield* zipped ? pipeline(file, createGunzip(), () => undefined) : file;
  } catch (error) {
    if (!systemCode(error)?.startsWith("Z_")) throw fileError("read", path, error);
    throw new CutlineError("invalid_data", `${path}: the gzip data is damaged or cut short.`, { cause: error });
  }
}

/** The start of a file, unzipped, from which to tell its format. */
export async function headOf(path: string): Promise<Buffer> {
  let head = Buffer.alloc(0);
  for await (const chunk of contents(path)) {
    head = Buffer.concat([head, chunk]);
    if (head.length >= HEAD_BYTES) break;
  }
  return head.subarray(0, HEAD_BYTES);
}

/**
 * Streams the items of a file that is one JSON list, or the members of one that is an object, each as an object of one
 * key. Visual Genome's files are longer than a string can be, so only the items go through the JSON parser.
 */
export async function* jsonItems(path: string): AsyncGenerator<{ item: unknown; place: string }> {
  let parts: Buffer[] = [];
  let [depth, count, size] = [0, 0, 0];
  let [quoted, escaped, keyed, closed] = [false, false, false, false];
  for await (const chunk of contents(path)) {
    let start = 0;
    for (let at = 0; at < chunk.length; at++) {
      const byte = chunk[at];
      if (closed && byte > 32) throw faultAt(path, "not valid JSON: there is more after its end.");
      if (escaped) escaped = false;
      else if (quoted) {
        escaped = byte === BACKSLASH;
        quoted = byte !== QUOTE;
      } else if (byte === QUOTE) quoted = true;
      else if (byte === OPEN_LIST || byte === OPEN_OBJECT) {
        if (depth++ === 0) [start, keyed] = [at + 1, byte === OPEN_OBJECT];
      } else if (byte === COMMA ? depth === 1 : (byte === CLOSE_LIST || byte === CLOSE_OBJECT) && --depth === 0) {
        const text = Buffer.concat([...parts, chunk.subarray(start, at)]).toString();
        [parts, size, start, closed] = [[], 0, at + 1, depth === 0];
        const place = `${path}, item ${++count}`;
        if (text.trim()) yield { item: parsed(keyed ? `{${text}}` : text, place), place };
      }
    }
    if (depth > 0) size += parts[parts.push(chunk.subarray(start)) - 1].length;
    if (size > MAX_ITEM_MIB * 2 ** 20) throw faultAt(`${path}, item ${count + 1}`, `it is over ${MAX_ITEM_MIB} MiB.`);
  }
  if (!closed) throw faultAt(`${path}, item ${count + 1}`, "not valid JSON: the file is cut short.");
}

function parsed(text: string, place: string): unknown {
  try {
    return parseJson(text);
  } catch (error) {
    throw faultAt(place, `not valid JSON (${messageOf(error)}).`);
  }
}
