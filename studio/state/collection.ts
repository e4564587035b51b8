import { firstControls, houseStyle } from "./controls.js";
import type { Photo } from "./photo.js";
import { plural } from "./plural.js";
import { announce, getState, selectedPhoto, setState, showToast } from "./store.js";

const NAME_CHARS = 40;

let lastTime = 0;

/** `crypto.randomUUID` is missing from a page served over plain HTTP to another machine. */
function newId(): string {
  lastTime = Math.max(Date.now(), lastTime + 1);
  return `${lastTime}-${crypto.getRandomValues(new Uint32Array(1))[0]}`;
}

/** A copy outlasts its file, and with this type the browser never opens it as a page. */
async function copyOf(file: File): Promise<Blob> {
  return new Blob([await file.arrayBuffer()], { type: "application/octet-stream" });
}

function insert(added: readonly Photo[]): void {
  if (added.length === 0) return;
  const photos = [...getState().photos, ...added].sort((a, b) => (a.id < b.id ? -1 : 1));
  setState({ photos, selected: added[0].id });
}

/** Whether a file is an image is left to the server, which reads more formats than a browser shows. */
export async function addFiles(files: readonly File[]): Promise<void> {
  const { catalog } = getState();
  if (!catalog) return;
  const style = selectedPhoto()?.controls ?? firstControls(catalog);
  const controls = { ...houseStyle(style), mention: [] };
  const { bodyBytes } = catalog.limits;
  const added: Photo[] = [];
  const refusals: string[] = [];
  for (const file of files) {
    if (file.size > bodyBytes) {
      refusals.push(`${file.name} is over the server's limit of ${Number((bodyBytes / 2 ** 20).toFixed(1))} MiB.`);
      continue;
    }
    const image = await copyOf(file).catch(() => undefined);
    if (image) added.push({ id: newId(), name: file.name || "image", image, controls });
    else refusals.push(`${file.name} cannot be read. If it is a folder, drop the files that are in it.`);
  }
  insert(added);
  setState({ refusals });
  if (added.length > 0) announce(`Added ${plural(added.length, "image")}.`);
}

export function select({ id }: Photo): void {
  setState({ selected: id });
}

/** A toast lies over the page, and a whole name could fill a phone's screen. The end tells a camera's files apart. */
function shortened(name: string): string {
  const chars = [...name];
  return chars.length > NAME_CHARS ? chars.toSpliced(NAME_CHARS / 2, chars.length - NAME_CHARS, "…").join("") : name;
}

export function remove(gone: readonly Photo[]): void {
  const before = getState().photos;
  const photos = before.filter(({ id }) => !gone.some((photo) => photo.id === id));
  const at = before.findIndex(({ id }) => id === gone[0].id);
  setState({ photos, selected: (photos[at] ?? photos.at(-1))?.id });
  showToast(`Removed ${gone.length === 1 ? shortened(gone[0].name) : plural(gone.length, "image")}.`, () =>
    insert(gone),
  );
}
