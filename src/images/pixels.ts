import sharp from "sharp";

/** Decodes an image and squashes it to `size` × `size`. Returns 8-bit sRGB, [size, size, 3]. `name` is for errors. */
export async function decodePixels(bytes: Uint8Array, size: number, _name: string): Promise<Uint8Array> {
  return sharp(bytes, { autoOrient: true })
    .flatten({ background: "#fff" })
    .resize(size, size, { fit: "fill" })
    .toColourspace("srgb")
    .raw()
    .toBuffer();
}
