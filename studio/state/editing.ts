import type { Alternative, Caption, Catalog } from "./api.js";
import { type Controls, houseStyle, keyOf } from "./controls.js";
import { fitted, ladderKey } from "./levels.js";
import { ladderOf, type Photo, samplesOf, type Wording, wordingOf } from "./photo.js";
import { getState, setState, showToast, updatePhoto } from "./store.js";

export function setControls({ id }: Photo, change: Partial<Controls>): void {
  const { catalog } = getState();
  if (!catalog) return;
  updatePhoto(id, ({ controls }) => ({ controls: fitted({ ...controls, ...change }, catalog), draft: undefined }));
}

export function applyToAll({ controls }: Photo): void {
  const restyle = (sourceFor: (photo: Photo) => Controls): void => {
    const photos = getState().photos.map((photo) => ({
      ...photo,
      controls: { ...photo.controls, ...houseStyle(sourceFor(photo)) },
      draft: undefined,
    }));
    setState({ photos });
  };
  const before = new Map(getState().photos.map((photo) => [photo.id, photo.controls]));
  restyle(() => controls);
  showToast("Every image now has these controls.", () => restyle((photo) => before.get(photo.id) ?? photo.controls));
}

export function setText({ id }: Photo, text: string): void {
  updatePhoto(id, (photo) => ({ edit: { text, lang: wordingOf(photo)?.lang ?? photo.controls.lang } }));
}

/** The only way in which a hand edit goes, and it can be undone. */
function replaceEdit(id: string, edit?: Wording): void {
  const old = getState().photos.find((photo) => photo.id === id)?.edit;
  updatePhoto(id, () => ({ edit }));
  if (old) showToast("Your edit was replaced.", () => replaceEdit(id, old));
}

export function dropEdit({ id }: Photo): void {
  replaceEdit(id);
}

export function retry({ id }: Photo): void {
  updatePhoto(id, () => ({ failure: undefined }));
}

export function askForSamples(photo: Photo, catalog: Catalog): void {
  const seed = (samplesOf(photo, catalog)?.seed ?? -1) + 1;
  updatePhoto(photo.id, ({ controls }) => ({ samples: { key: keyOf(controls, catalog), seed } }));
}

export function takeSample(photo: Photo, { text, words, confidence, forced }: Alternative): void {
  updatePhoto(photo.id, ({ result }) => ({
    result: result && { ...result, caption: { ...result.caption, text, words, confidence, forced } },
  }));
  dropEdit(photo);
}

export function setLadderRunning(photo: Photo, catalog: Catalog, running: boolean): void {
  updatePhoto(photo.id, (now) => {
    const rungs = ladderOf(now, catalog)?.rungs ?? [];
    return { ladder: { key: ladderKey(now.controls, catalog), running, rungs } };
  });
}

export function clearLadder({ id }: Photo): void {
  updatePhoto(id, () => ({ ladder: undefined }));
}

/** Sets the length to the rung's, so that later changes keep it. */
export function takeRung(photo: Photo, catalog: Catalog, words: string, caption: Caption): void {
  const controls = { ...photo.controls, words };
  updatePhoto(photo.id, () => ({ controls, result: { key: keyOf(controls, catalog), caption }, draft: undefined }));
  dropEdit(photo);
}
