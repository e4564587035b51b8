import type { Dimensions } from "./limits.js";

/** What a decoder other than sharp gives: upright 8-bit RGBA, in the colours of `profile` or else sRGB. */
export interface Bitmap extends Dimensions {
  /** [height, width, 4] */
  data: Uint8Array;
  premultiplied?: boolean;
  profile?: Uint8Array;
}
