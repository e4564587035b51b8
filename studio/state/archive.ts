import { Zip, ZipPassThrough } from "fflate";
import { countWords } from "../../src/text/words.js";
import { type SavedPhoto, wordingOf } from "./photo.js";

/** `cutline train` refuses a longer caption. */
const MOST = { words: 200, chars: 2000 };
/** Below what a zip file without 64-bit fields can hold. */
const MOST_BYTES = 4_000_000_000;
const STEM_CHARS = 40;

/** Whether the photo has a caption that `cutline train` accepts. */
export function isTrainable(photo: SavedPhoto): boolean {
  const text = wordingOf(photo)?.text ?? "";
  return countWords(text) > 0 && countWords(text) <= MOST.words && text.length <= MOST.chars;
}

/** The number keeps names apart on any disk, and clear of those that Windows reserves. */
function fileName(name: string, at: number): string {
  const [, stem, extension = ""] = /^(.*?)(\.[a-z\d]{3,4})?$/is.exec(name.normalize()) ?? [];
  const plain = (stem.match(/[\p{L}\p{N}\p{M}_]+/gu) ?? ["image"]).join("-");
  const number = String(at + 1).padStart(4, "0");
  return `images/${number}-${[...plain].slice(0, STEM_CHARS).join("")}${extension}`.normalize();
}

/** The caption stands under its language too, so that the file is also parallel text. */
function rowOf(photo: SavedPhoto, file: string): string {
  const { text = "", lang = "en" } = wordingOf(photo) ?? {};
  const line = text.replace(/\s+/g, " ").trim();
  // A bare text in brackets would be read as a list of captions.
  const caption = line.startsWith("[") ? [line] : line;
  return `${JSON.stringify({ file_name: file, text: caption, lang, [lang]: caption, original_name: photo.name })}\n`;
}

/** A zipped Hugging Face image folder: the images as they came, and metadata.jsonl. */
export async function archiveOf(photos: readonly SavedPhoto[]): Promise<Blob> {
  if (photos.reduce((bytes, { image }) => bytes + image.size, 0) > MOST_BYTES) {
    throw new Error(`one export holds at most ${MOST_BYTES / 1e9} GB of images`);
  }
  const parts: Blob[] = [];
  const zip = new Zip((error, chunk) => {
    if (error) throw error;
    parts.push(new Blob([chunk as Uint8Array<ArrayBuffer>]));
  });
  const add = (path: string, bytes: Uint8Array): void => {
    const entry = new ZipPassThrough(path);
    zip.add(entry);
    entry.push(bytes, true);
  };
  let metadata = "";
  for (const [at, photo] of photos.entries()) {
    const file = fileName(photo.name, at);
    add(file, new Uint8Array(await photo.image.arrayBuffer()));
    metadata += rowOf(photo, file);
  }
  add("metadata.jsonl", new TextEncoder().encode(metadata));
  zip.end();
  return new Blob(parts, { type: "application/zip" });
}
