// Keeps the photos in the browser's database, and keeps this tab in step with the others that use it.
import { type DBSchema, type IDBPDatabase, openDB } from "idb";
import { showToast } from "../page.js";
import { replaceEdit } from "./editing.js";
import {
  type Edit,
  getState,
  inOrder,
  type Photo,
  type SavedPhoto,
  type State,
  setState,
  subscribe,
  upgradedKey,
} from "./photo.js";

const DATABASE = "cutline-studio";
const VERSION = 1;

interface Schema extends DBSchema {
  photos: { key: string; value: Omit<SavedPhoto, "image" | "edit"> };
  images: { key: string; value: Blob };
  edits: { key: string; value: Edit };
  view: { key: "selected"; value: string | undefined };
}

type Database = IDBPDatabase<Schema>;

const PHOTO_STORES = ["photos", "images", "edits"] as const;
/** The parts of a photo that change. Each is saved only by a tab that changed it. */
const PARTS = ["controls", "result", "edit"] as const;

/** The state as far as it has been handed to the database. */
let saved: State;
let editsUnderWay = 0;

function report(error: unknown): void {
  const causes: Record<string, string> = {
    VersionError: `what is stored comes from a later cutline, and this one reads format version ${VERSION}`,
    QuotaExceededError: "its storage is full",
  };
  const cause = causes[(error as Error | null)?.name ?? ""] ?? "its storage is blocked or broken";
  setState({ storageFault: `This browser cannot save your work: ${cause}. Export before you leave the page.` });
}

async function read(database: Database, id: string): Promise<SavedPhoto | undefined> {
  const transaction = database.transaction(PHOTO_STORES);
  const [record, image, edit] = await Promise.all([
    transaction.objectStore("photos").get(id),
    transaction.objectStore("images").get(id),
    transaction.objectStore("edits").get(id),
  ]);
  if (!record || !image) return undefined;
  const result = record.result && { ...record.result, key: upgradedKey(record.result.key, record.controls) };
  return { ...record, result, image, edit };
}

/** Takes a photo as another tab has left it, but for any part that this tab changes while it is being read. */
async function refresh(database: Database, id: string): Promise<void> {
  const held = (): Photo | undefined => getState().photos.find((photo) => photo.id === id);
  const before = held();
  const stored = await read(database, id);
  const now = held();
  if (Boolean(before) !== Boolean(now)) return;
  const untouched = PARTS.filter((part) => before?.[part] === now?.[part]);
  if (!stored && !untouched.includes("edit")) return;
  const parts = Object.fromEntries(untouched.map((part) => [part, stored?.[part]]));
  const others = getState().photos.filter((photo) => photo !== now);
  const photos = inOrder(stored ? [...others, { ...(now ?? stored), ...parts }] : others);
  saved = { ...saved, photos };
  setState({ photos });
}

/** Gives false, and saves nothing, if the photo's edit would replace one that this tab has never shown. */
async function save(database: Database, photo: SavedPhoto, old?: SavedPhoto): Promise<boolean> {
  const { id, name, image, edit } = photo;
  const transaction = database.transaction(PHOTO_STORES, "readwrite");
  const [photos, edits] = [transaction.objectStore("photos"), transaction.objectStore("edits")];
  const write = async (): Promise<boolean> => {
    const [record, storedEdit] = await Promise.all([photos.get(id), edits.get(id)]);
    const isEdited = edit !== old?.edit;
    if (isEdited && storedEdit && storedEdit.text !== old?.edit?.text) return false;
    // Another tab has removed it, and only an edit is worth bringing it back for.
    if (!record && old && !isEdited) return true;
    const { controls } = record && photo.controls === old?.controls ? record : photo;
    const { result } = record && photo.result === old?.result ? record : photo;
    const writes: Promise<unknown>[] = [photos.put({ id, name, controls, result }, id)];
    if (!record) writes.push(transaction.objectStore("images").put(image, id));
    if (isEdited) writes.push(edit ? edits.put(edit, id) : edits.delete(id));
    await Promise.all(writes);
    return true;
  };
  return (await Promise.all([write(), transaction.done]))[0];
}

async function forget(database: Database, id: string): Promise<void> {
  const transaction = database.transaction(PHOTO_STORES, "readwrite");
  const writes = PHOTO_STORES.map((store) => transaction.objectStore(store).delete(id));
  transaction.commit();
  await Promise.all([...writes, transaction.done]);
}

async function saveChanges(database: Database, tabs: BroadcastChannel, before: State, after: State): Promise<void> {
  const left = new Map(before.photos.map((photo) => [photo.id, photo]));
  const writes: Promise<unknown>[] = after.photos.map(async (photo) => {
    const { id, edit } = photo;
    const old = left.get(id);
    left.delete(id);
    if (PARTS.every((part) => photo[part] === old?.[part])) return;
    const edits = Number(edit !== old?.edit);
    editsUnderWay += edits;
    const isSaved = await save(database, photo, old).finally(() => {
      editsUnderWay -= edits;
    });
    if (isSaved) return tabs.postMessage(id);
    await refresh(database, id);
    showToast("Another tab has a newer edit of this caption, which is kept.", () => replaceEdit(id, edit), "Use mine");
  });
  for (const id of left.keys()) writes.push(forget(database, id).then(() => tabs.postMessage(id)));
  if (after.selected !== before.selected) writes.push(database.put("view", after.selected, "selected"));
  await Promise.all(writes);
}

/** Brings back the last visit's work, and saves every change from then on. */
export async function startStorage(): Promise<void> {
  try {
    const database = await openDB<Schema>(DATABASE, VERSION, {
      upgrade(fresh): void {
        for (const store of [...PHOTO_STORES, "view"] as const) fresh.createObjectStore(store);
      },
      blocking: (): void => database.close(),
    });
    const stored = await Promise.all((await database.getAllKeys("photos")).map((id) => read(database, id)));
    const selected = await database.get("view", "selected");
    setState({ photos: stored.filter((photo) => photo !== undefined), selected });
    saved = getState();
    const tabs = new BroadcastChannel(DATABASE);
    tabs.onmessage = ({ data: id }): Promise<void> => refresh(database, id).catch(report);
    subscribe(() => {
      const before = saved;
      saved = getState();
      saveChanges(database, tabs, before, saved).catch(report);
    });
    addEventListener("beforeunload", (event) => editsUnderWay > 0 && event.preventDefault());
  } catch (error) {
    report(error);
  }
}
