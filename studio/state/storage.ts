import { type DBSchema, type IDBPDatabase, openDB } from "idb";
import type { SavedPhoto, Wording } from "./photo.js";
import { getState, type State, setState, subscribe } from "./store.js";

const DATABASE = "cutline-studio";
const VERSION = 1;

/** Edits stand apart, so that a second tab which saves a photo's controls or caption cannot wipe this one's edit. */
interface Schema extends DBSchema {
  photos: { key: string; value: Omit<SavedPhoto, "image" | "edit"> };
  images: { key: string; value: Blob };
  edits: { key: string; value: Wording };
  view: { key: "selected"; value: string | undefined };
}

type Database = IDBPDatabase<Schema>;

const PHOTO_STORES = ["photos", "images", "edits"] as const;
const STORES = [...PHOTO_STORES, "view"] as const;

function report(error: unknown): void {
  const causes: Record<string, string> = {
    VersionError: `what is stored comes from a later cutline, and this one reads format version ${VERSION}`,
    QuotaExceededError: "its storage is full",
  };
  const cause = causes[(error as Error | null)?.name ?? ""] ?? "its storage is blocked or broken";
  setState({ storageFault: `This browser cannot save your work: ${cause}. Export before you leave the page.` });
}

async function load(database: Database): Promise<Pick<State, "photos" | "selected">> {
  const transaction = database.transaction(STORES);
  const records = await transaction.objectStore("photos").getAll();
  const photos = await Promise.all(
    records.map(async (record) => {
      const image = await transaction.objectStore("images").get(record.id);
      return image ? [{ ...record, image, edit: await transaction.objectStore("edits").get(record.id) }] : [];
    }),
  );
  return { photos: photos.flat(), selected: await transaction.objectStore("view").get("selected") };
}

/** Commits at once, so that a reload straight after a keystroke keeps it. */
async function save(database: Database, photo: SavedPhoto, old?: SavedPhoto): Promise<void> {
  const { id, name, image, controls, result, edit } = photo;
  if (controls === old?.controls && result === old.result && edit === old.edit) return;
  const transaction = database.transaction(["photos", "edits"], "readwrite");
  const edits = transaction.objectStore("edits");
  const writes: Promise<unknown>[] = [transaction.objectStore("photos").put({ id, name, controls, result }, id)];
  if (edit !== old?.edit) writes.push(edit ? edits.put(edit, id) : edits.delete(id));
  transaction.commit();
  await Promise.all([...writes, transaction.done, saveImage(database, id, image)]);
}

/** It is looked for at every save, since another tab may have removed it. */
async function saveImage(database: Database, id: string, image: Blob): Promise<void> {
  const { store, done } = database.transaction("images", "readwrite");
  await Promise.all([store.count(id).then((count) => (count > 0 ? id : store.put(image, id))), done]);
}

async function forget(database: Database, id: string): Promise<void> {
  const transaction = database.transaction(PHOTO_STORES, "readwrite");
  const writes = PHOTO_STORES.map((store) => transaction.objectStore(store).delete(id));
  transaction.commit();
  await Promise.all([...writes, transaction.done]);
}

async function saveChanges(database: Database, before: State, after: State): Promise<void> {
  const left = new Map(before.photos.map((photo) => [photo.id, photo]));
  const writes: Promise<unknown>[] = after.photos.map((photo) => save(database, photo, left.get(photo.id)));
  for (const { id } of after.photos) left.delete(id);
  for (const id of left.keys()) writes.push(forget(database, id));
  if (after.selected !== before.selected) writes.push(database.put("view", after.selected, "selected"));
  await Promise.all(writes);
}

/** Brings back the last visit's work, and saves every change from then on. */
export async function startStorage(): Promise<void> {
  try {
    const database = await openDB<Schema>(DATABASE, VERSION, {
      upgrade(fresh): void {
        for (const store of STORES) fresh.createObjectStore(store);
      },
      blocking: (): void => database.close(),
    });
    setState(await load(database));
    let saved = getState();
    subscribe(() => {
      const before = saved;
      saved = getState();
      saveChanges(database, before, saved).catch(report);
    });
  } catch (error) {
    report(error);
  }
}
