import type { Catalog } from "./api.js";
import type { Photo } from "./photo.js";

export interface Toast {
  readonly text: string;
  readonly undo?: () => void;
}

export interface State {
  readonly connection: "connecting" | "open" | "lost" | "locked";
  readonly catalog?: Catalog;
  /** Why the server put off a request that is about to be sent again. */
  readonly delay?: string;
  readonly photos: readonly Photo[];
  readonly selected?: string;
  readonly storageFault?: string;
  /** Why files of the latest drop were not added. */
  readonly refusals?: readonly string[];
  readonly toast?: Toast;
  /** For screen readers alone. The count tells the same text from its last saying. */
  readonly announcement?: { readonly text: string; readonly count: number };
}

let state: State = { connection: "connecting", photos: [] };
const listeners = new Set<() => void>();

export function getState(): State {
  return state;
}

export function setState(change: Partial<State>): void {
  state = { ...state, ...change };
  for (const listener of listeners) listener();
}

export function subscribe(listener: () => void): void {
  listeners.add(listener);
}

export function selectedPhoto({ photos, selected }: State = state): Photo | undefined {
  return photos.find(({ id }) => id === selected) ?? photos[0];
}

/** Does nothing if the photo has been removed. */
export function updatePhoto(id: string, change: (photo: Photo) => Partial<Photo>): void {
  setState({ photos: state.photos.map((photo) => (photo.id === id ? { ...photo, ...change(photo) } : photo)) });
}

export function announce(text: string): void {
  setState({ announcement: { text, count: (state.announcement?.count ?? 0) + 1 } });
}

export function showToast(text: string, undo?: () => void): void {
  setState({ toast: { text, undo } });
  announce(undo ? `${text} Undo is at the end of the page.` : text);
}
