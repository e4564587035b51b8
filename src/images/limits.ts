import { CutlineError } from "../core/errors.js";

/** The most bytes that one image may take, as a file or in memory. */
export const MAX_IMAGE_BYTES = 256 * 2 ** 20;

/** Admits the photos of 200-megapixel phones. */
export const MAX_PIXELS = 250_000_000;

/** Every error about an image has one shape: its name, then the cause. */
export function imageError(
  code: "empty_image" | "unsupported_image" | "broken_image" | "image_too_large",
  name: string,
  reason: string,
  cause?: unknown,
): CutlineError {
  return new CutlineError(code, `Cannot read ${name}: ${reason}`, cause === undefined ? undefined : { cause });
}

export function checkBytes(length: number, name: string): void {
  if (length <= MAX_IMAGE_BYTES) return;
  throw imageError("image_too_large", name, `it is over the limit of ${MAX_IMAGE_BYTES / 2 ** 20} MiB for one image`);
}
