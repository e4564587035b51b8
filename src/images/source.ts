import { constants } from "node:fs";
import { open, stat } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { types } from "node:util";
import { CutlineError, fileError, messageOf } from "../core/errors.js";
import { checkBytes } from "./limits.js";

/** A path, a `file:` URL, or the contents of an image file. */
export type ImageSource = string | URL | Uint8Array | ArrayBuffer | Blob;

const WEB_ADDRESS = /^https?:\/\//i;

/** The bytes of an image, and what to call it in errors. Nothing is decoded. */
export async function readImage(source: ImageSource): Promise<{ bytes: Uint8Array; name: string }> {
  if (typeof source === "string" || source instanceof URL) {
    const path = pathOf(source);
    return { bytes: await readImageFile(path), name: path };
  }
  // Unlike instanceof, these tests hold for arrays from another realm, such as a test runner's sandbox.
  if (types.isUint8Array(source) || types.isArrayBuffer(source)) {
    checkBytes(source.byteLength, "the image");
    return { bytes: types.isUint8Array(source) ? source : new Uint8Array(source), name: "the image" };
  }
  if (source instanceof Blob) {
    const name = ("name" in source && typeof source.name === "string" && source.name) || "the image";
    checkBytes(source.size, name);
    try {
      return { bytes: new Uint8Array(await source.arrayBuffer()), name };
    } catch (error) {
      throw fileError("read", name, error);
    }
  }
  const expected = "a path, a file: URL, a Uint8Array, an ArrayBuffer or a Blob";
  throw new CutlineError("invalid_argument", `Expected the image to be ${expected}, but got ${typeName(source)}`);
}

/** Reads a regular file. A path is a Buffer when its bytes are not UTF-8. */
export async function readImageFile(path: string | Buffer): Promise<Uint8Array> {
  const name = path.toString();
  try {
    // Asked before opening: opening a pipe waits for a writer, and opening a device can act on it.
    const stats = await stat(path);
    if (!stats.isFile()) {
      const kind = stats.isDirectory() ? "a folder" : "a pipe, socket or device";
      throw new CutlineError("file_unreadable", `Cannot read ${name}: it is ${kind}, not an image file`);
    }
    checkBytes(stats.size, name);
    return await readStart(path, stats.size);
  } catch (error) {
    throw fileError("read", name, error);
  }
}

/** At most the first `length` bytes of a file, even one that is growing. */
export async function readStart(path: string | Buffer, length: number): Promise<Buffer> {
  const file = await open(path, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    const bytes = Buffer.alloc(length);
    let filled = 0;
    while (filled < length) {
      const { bytesRead } = await file.read(bytes, filled, length - filled);
      if (bytesRead === 0) break;
      filled += bytesRead;
    }
    return bytes.subarray(0, filled);
  } finally {
    await file.close();
  }
}

/** Collects an image from a stream, and stops reading as soon as it is over the byte limit. */
export async function readImageStream(stream: AsyncIterable<Uint8Array>, name: string): Promise<Uint8Array> {
  const chunks: Uint8Array[] = [];
  let length = 0;
  try {
    for await (const chunk of stream) {
      length += chunk.length;
      checkBytes(length, name);
      chunks.push(chunk);
    }
  } catch (error) {
    throw fileError("read", name, error);
  }
  return Buffer.concat(chunks, length);
}

function pathOf(source: string | URL): string {
  const text = source.toString();
  if (text === "") throw new CutlineError("invalid_argument", "Expected the path of an image, but got an empty string");
  if (WEB_ADDRESS.test(text)) {
    throw new CutlineError("invalid_argument", `Cannot read ${text}: cutline does not fetch images. Download it first`);
  }
  if (/^data:image\//i.test(text)) {
    throw new CutlineError("invalid_argument", "Cannot read a data: URL. Decode it and pass the bytes");
  }
  if (typeof source === "string" && !source.startsWith("file://")) return source;
  try {
    return fileURLToPath(source);
  } catch (error) {
    throw new CutlineError("invalid_argument", `Cannot read ${text}: ${messageOf(error)}`, { cause: error });
  }
}

function typeName(value: unknown): string {
  if (value === null) return "null";
  return typeof value === "object" ? (value.constructor?.name ?? "object") : typeof value;
}
