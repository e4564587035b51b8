import { addFiles } from "../state/collection.js";
import { focusHome } from "./focus.js";

/** A new image replaces the view that had the focus, so the focus goes to that image. */
export async function takeFiles(files: readonly File[]): Promise<void> {
  await addFiles(files);
  focusHome();
}
