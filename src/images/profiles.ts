import { crc32, deflateSync } from "node:zlib";
import sharp from "sharp";

/** The signature and the IHDR chunk, after which a PNG's colour profile goes. */
const PNG_HEADER_BYTES = 33;

/** The number of the Display P3 primaries in ITU-T H.273. */
const DISPLAY_P3 = 12;

/**
 * Converts RGB pixels, [size, size, 3], from an ICC profile to sRGB. sharp converts only from a profile that it
 * finds in a file, so they pass through an uncompressed PNG that carries it.
 */
export async function convertToSrgb(pixels: Uint8Array, size: number, profile: Uint8Array): Promise<Uint8Array> {
  const png = await sharp(pixels, { raw: { width: size, height: size, channels: 3 } })
    .png({ compressionLevel: 0 })
    .toBuffer();
  const body = Buffer.concat([Buffer.from("iCCPicc\0\0"), deflateSync(profile)]);
  const chunk = Buffer.concat([uint32(body.length - 4), body, uint32(crc32(body))]);
  const tagged = Buffer.concat([png.subarray(0, PNG_HEADER_BYTES), chunk, png.subarray(PNG_HEADER_BYTES)]);
  return sharp(tagged, { failOn: "none" }).raw().toBuffer();
}

/** A HEIC or AVIF file can name Display P3 by number, in an `nclx` box, instead of carrying a profile. */
export async function namedProfile(bytes: Uint8Array): Promise<Uint8Array | undefined> {
  const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const box = file.indexOf("colrnclx");
  if (box < 0 || file[box + 8] !== 0 || file[box + 9] !== DISPLAY_P3) return undefined;
  const carrier = await sharp({ create: { width: 1, height: 1, channels: 3, background: "#fff" } })
    .withIccProfile("p3")
    .png()
    .toBuffer();
  return (await sharp(carrier).metadata()).icc;
}

function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}
