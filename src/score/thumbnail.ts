import sharp from "sharp";
import { CutlineError } from "../core/errors.js";
import { decodePixels } from "../images/pixels.js";
import { readImageFile } from "../images/source.js";

const SIDE = 240;

/** A small JPEG of the first of `paths` that is a readable image, as a data URL. */
export async function thumbnailOf(paths: readonly (string | undefined)[]): Promise<string | undefined> {
  for (const path of new Set(paths)) {
    if (path === undefined) continue;
    try {
      return `data:image/jpeg;base64,${(await shrink(await readImageFile(path), path)).toString("base64")}`;
    } catch (error) {
      if (!(error instanceof CutlineError)) throw error;
    }
  }
  return undefined;
}

/** Decoded as for a model, for its formats and limits, then stretched back from a square to the photo's own shape. */
async function shrink(bytes: Uint8Array, name: string): Promise<Buffer> {
  const pixels = await decodePixels(bytes, SIDE, name);
  // sharp cannot read the header of a BMP, which stays square.
  const header = await sharp(bytes, { failOn: "none" })
    .metadata()
    .catch(() => undefined);
  const { width = SIDE, height = SIDE } = header?.autoOrient ?? {};
  const scale = SIDE / Math.max(width, height);
  return sharp(pixels, { raw: { width: SIDE, height: SIDE, channels: 3 } })
    .resize(Math.ceil(width * scale), Math.ceil(height * scale), { fit: "fill" })
    .jpeg({ quality: 78 })
    .toBuffer();
}
