import sharp, { type Metadata, type Sharp } from "sharp";
import { CutlineError, messageOf } from "../core/errors.js";
import type { Bitmap } from "./bitmap.js";
import { decodeBmp } from "./bmp.js";
import { type ImageFormat, imageFormat, otherFormat } from "./formats.js";
import { decodeHeic } from "./heic.js";
import { checkBytes, checkPixels, type Dimensions, imageError, MAX_HELD_PIXELS, MAX_PIXELS } from "./limits.js";
import { convertToSrgb, namedProfile } from "./profiles.js";

/** What libjpeg says about files from careless cameras and editors, whose pixels are all there. */
const HARMLESS_WARNING =
  /extraneous bytes before marker|invalid SOS parameters|unknown JFIF revision|unknown Adobe color transform|bad ICC marker/i;

const JPEG_END = Uint8Array.of(0xff, 0xd9);

export interface Pixels extends Dimensions {
  /** 8-bit sRGB, [height, width, 3]. */
  data: Uint8Array;
}

/** Chooses the size to decode to, from the size of the upright image. */
export type Sizing = (upright: Dimensions) => Dimensions;

let lastDecode: Promise<unknown> = Promise.resolve();

/** Decodes an image and squashes it to `size` × `size`. Returns 8-bit sRGB, [size, size, 3]. `name` is for errors. */
export async function decodePixels(bytes: Uint8Array, size: number, name: string): Promise<Uint8Array> {
  return (await decodeSized(bytes, () => ({ width: size, height: size }), name)).data;
}

/** `decodePixels`, at a size that depends on the image's own. */
export async function decodeSized(bytes: Uint8Array, sizing: Sizing, name: string): Promise<Pixels> {
  const format = identify(bytes, name);
  // One at a time: that bounds memory, and libvips keeps the errors of all its threads in one buffer.
  const pixels = lastDecode.then(() => decode(bytes, format, sizing, name));
  lastDecode = pixels.catch(() => undefined);
  try {
    return await pixels;
  } catch (error) {
    if (error instanceof CutlineError) throw error;
    throw imageError("broken_image", name, `the ${format} is cut short or damaged (${detailOf(error)})`, error);
  }
}

function identify(bytes: Uint8Array, name: string): ImageFormat {
  if (bytes.length === 0) throw imageError("empty_image", name, "it is empty");
  checkBytes(bytes.length, name);
  const format = imageFormat(bytes);
  if (format) return format;
  const other = otherFormat(bytes);
  const found = other ? `it looks like ${other}, not` : "it is not";
  throw imageError("unsupported_image", name, `${found} a JPEG, PNG, WebP, AVIF, HEIC, GIF, TIFF or BMP image`);
}

async function decode(bytes: Uint8Array, format: ImageFormat, sizing: Sizing, name: string): Promise<Pixels> {
  if (format === "BMP") return squashBitmap(decodeBmp(bytes, name), sizing);

  // sharp reads the header of a HEIC file too, though it has no decoder for the pixels.
  const header = await sharp(bytes, { failOn: "none", limitInputPixels: false }).metadata();
  const streams = ["JPEG", "PNG", "TIFF"].includes(format) && !header.isProgressive;
  const variant = header.isProgressive ? `progressive ${format}` : format;
  checkPixels(header, streams ? MAX_PIXELS : MAX_HELD_PIXELS, variant, name);

  const size = sizing(header.autoOrient);
  if (format === "JPEG") return { ...size, data: await squashJpeg(bytes, header, size) };
  const named = header.format === "heif" && !header.icc ? await namedProfile(bytes) : undefined;
  if (format === "HEIC" && header.compression !== "av1") {
    return squashBitmap({ ...decodeHeic(bytes, name), profile: header.icc ?? named }, sizing);
  }
  const data = await squash(open(bytes, format === "GIF" ? "warning" : "error"), size);
  return inSrgb({ ...size, data }, named);
}

/** libjpeg only warns about damaged pixels, so every warning is fatal unless it is known to be harmless. */
async function squashJpeg(bytes: Uint8Array, header: Metadata, size: Dimensions): Promise<Uint8Array> {
  try {
    return await squash(open(bytes, "warning"), size);
  } catch (error) {
    if (HARMLESS_WARNING.test(messageOf(error))) return squash(open(bytes, "error"), size);
    const pixels = header.isProgressive ? undefined : await squashUnterminated(bytes, size).catch(() => undefined);
    if (!pixels) throw error;
    return pixels;
  }
}

/** Some writers leave out the end marker. The pixels are all there if filler before the marker changes none of them. */
async function squashUnterminated(bytes: Uint8Array, size: Dimensions): Promise<Uint8Array | undefined> {
  const ended = await squash(open(Buffer.concat([bytes, JPEG_END]), "warning"), size);
  const filled = await squash(open(Buffer.concat([bytes, Buffer.alloc(1024, 0xda), JPEG_END]), "error"), size);
  return Buffer.compare(ended, filled) === 0 ? ended : undefined;
}

async function squashBitmap(bitmap: Bitmap, sizing: Sizing): Promise<Pixels> {
  const { data, width, height, premultiplied = false, profile } = bitmap;
  const size = sizing({ width, height });
  const pixels = await squash(sharp(data, { raw: { width, height, channels: 4, premultiplied } }), size);
  return inSrgb({ ...size, data: pixels }, profile);
}

/** The conversion takes a square. It treats each pixel alone, so any square that holds them all will do. */
async function inSrgb(pixels: Pixels, profile: Uint8Array | undefined): Promise<Pixels> {
  if (!profile) return pixels;
  const side = Math.ceil(Math.sqrt(pixels.width * pixels.height));
  const square = await convertToSrgb(Buffer.concat([pixels.data], side * side * 3), side, profile);
  return { ...pixels, data: square.subarray(0, pixels.data.length) };
}

function open(bytes: Uint8Array, failOn: "warning" | "error"): Sharp {
  return sharp(bytes, { autoOrient: true, failOn, limitInputPixels: MAX_PIXELS });
}

function squash(image: Sharp, { width, height }: Dimensions): Promise<Uint8Array> {
  return image
    .flatten({ background: "#fff" })
    .resize(width, height, { fit: "fill" })
    .toColourspace("srgb")
    .raw()
    .toBuffer();
}

/** The decoder's first complaint, without the names of its own functions. */
function detailOf(error: unknown): string {
  const [line] = messageOf(error).trim().split("\n");
  return line.replace(/^(Input buffer has corrupt header: ?)?(\w*(vips|load|2vips)\w*: )*/i, "").trim() || "bad header";
}
