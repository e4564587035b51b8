import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import sharp from "sharp";
import { writeAtomic } from "../../src/core/atomic.js";
import type { Controls } from "../../src/index.js";

/** One image's model-labelled texts, as GUIDE.md defines them, and where the image comes from. */
export interface Label {
  readonly file_name: string;
  readonly split: "train" | "dev";
  readonly repo: string;
  readonly blob: string;
  readonly kind: string;
  readonly short: string;
  readonly alt: string;
  readonly long: string;
  readonly named: string;
  readonly name_kind: string;
  readonly informed?: string;
  readonly sentence?: string;
  readonly paragraph?: string;
  readonly tags: readonly string[];
}

/** A row for `cutline train --preferences`. Without a draft, its text is simply learned. */
export interface Row {
  readonly file_name: string;
  readonly controls: Controls;
  readonly corrected: string;
  readonly draft?: string;
}

export interface Correction extends Row {
  /** The model that wrote the draft had been through the rounds before this one. */
  readonly round: number;
  /** The draft's mark, as GUIDE.md defines it. Rounds 1 to 3 have none. */
  readonly mark?: string;
  /** From round 5 on, the degrees of caution at which the search gave this draft. */
  readonly cautions?: readonly number[];
}

/** The rows of a JSON lines file beside this one. */
export function readLines<T>(name: string): T[] {
  const lines = readFileSync(new URL(name, import.meta.url), "utf8").split("\n");
  return lines.filter(Boolean).map((line) => JSON.parse(line));
}

/** The path of an image to train on. A logo is an SVG file, and is drawn once as a PNG beside it. */
export async function pathOf(photos: string, file: string): Promise<string> {
  const [source, path] = [file, file.replace(/\.svg$/, ".png")].map((name) => join(photos, name));
  if (source === path || existsSync(path)) return path;
  const { width, height } = await sharp(source).metadata();
  const density = Math.min(2400, (72 * 512) / Math.max(width, height));
  await writeAtomic(path, await sharp(source, { density }).resize(512, 512, { fit: "inside" }).png().toBuffer());
  return path;
}
