import { archiveOf, isTrainable } from "./archive.js";
import { type Photo, wordingOf } from "./photo.js";
import { plural } from "./plural.js";
import { getState, showToast } from "./store.js";

const FILE = "cutline-captions.zip";
/** Some browsers read the address only once the person has said where to save. */
const KEEP_MS = 600_000;

/** The folder alone is read as English. */
function adviceFor(photos: readonly Photo[]): string {
  const languages = [...new Set(photos.map((photo) => wordingOf(photo)?.lang))].join(",");
  if (languages === "en") return "give the folder to cutline train";
  return `give its metadata.jsonl to cutline train --from multilingual --languages ${languages}`;
}

export async function exportAll(): Promise<void> {
  const { photos } = getState();
  const ready = photos.filter(isTrainable);
  const left = photos.length - ready.length;
  if (ready.length === 0) return showToast("Nothing to export: no image has a caption to train on yet.");
  try {
    const href = URL.createObjectURL(await archiveOf(ready));
    Object.assign(document.createElement("a"), { href, download: FILE }).click();
    setTimeout(() => URL.revokeObjectURL(href), KEEP_MS);
    const note = left > 0 ? ` Left out ${left} with no caption, or one too long to train on.` : "";
    showToast(`Exported ${plural(ready.length, "image")}.${note} Unzip ${FILE} and ${adviceFor(ready)}.`);
  } catch (error) {
    showToast(`The export failed: ${(error as Error).message}.`);
  }
}
