// The studio's state: its photos, and what can be read from one.
import { REVIEW_BELOW } from "../../src/apps/review/protocol.js";
import type { Alternative, Caption } from "../../src/models/caption.js";
import { type Catalog, type Controls, type Fields, fieldsOf } from "../controls.js";
import { createStore } from "../page.js";

export interface Wording {
  readonly text: string;
  readonly lang: string;
}

export interface Edit extends Wording {
  /** Whether the person picked `lang`, which typing then leaves alone. */
  readonly langIsChosen?: boolean;
}

/** What outlasts a reload. */
export interface SavedPhoto {
  /** Sorts in the order of adding. */
  readonly id: string;
  readonly name: string;
  readonly image: Blob;
  readonly controls: Controls;
  /** The model's latest caption, which may be for earlier controls. */
  readonly result?: { readonly key: string; readonly caption: Caption };
  /** The person's own text. No answer from the server ever changes it. */
  readonly edit?: Edit;
}

interface Ladder {
  readonly key: string;
  readonly running: boolean;
  /** From level 1 up: a caption, or why there is none. */
  readonly rungs: readonly (Caption | string)[];
}

interface Samples {
  readonly key: string;
  readonly seed: number;
  /** The captions, or why there are none. Absent while they are being written. */
  readonly answer?: readonly Alternative[] | string;
}

export interface Photo extends SavedPhoto {
  readonly draft?: string;
  readonly failure?: { readonly key: string; readonly code: string; readonly message: string };
  readonly ladder?: Ladder;
  readonly samples?: Samples;
}

export interface PhotoProps {
  photo: Photo;
  catalog: Catalog;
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
  /** Whether an export is waiting for captions. */
  readonly exporting?: boolean;
}

export const { getState, setState, subscribe } = createStore<State>({ connection: "connecting", photos: [] });

export function selectedPhoto({ photos, selected }: State = getState()): Photo | undefined {
  return photos.find(({ id }) => id === selected) ?? photos[0];
}

/** Does nothing if the photo has been removed. */
export function updatePhoto(id: string, change: (photo: Photo) => Partial<Photo>): void {
  setState({ photos: getState().photos.map((photo) => (photo.id === id ? { ...photo, ...change(photo) } : photo)) });
}

export function inOrder(photos: readonly Photo[]): Photo[] {
  return photos.toSorted((a, b) => (a.id < b.id ? -1 : 1));
}

/** The request for a photo's caption. Until its skeleton has been edited, the model predicts one. */
export function requestOf(controls: Controls, catalog: Catalog): Fields {
  return fieldsOf({ ...controls, predictSkeleton: !controls.skeleton }, catalog);
}

/** The same for the same fields in any order, since stored keys outlast changes to the table of controls. */
function keyOfFields(fields: Fields): string {
  return JSON.stringify(fields.toSorted(([a], [b]) => Number(a > b) - Number(a < b)));
}

/** A stored key as it is written today. Controls that once picked `large` by themselves now pick it as `default`. */
export function upgradedKey(key: string, { model }: Controls): string {
  const fields: Fields = JSON.parse(key);
  const moved = ([name, value]: Fields[number]): boolean =>
    model === "default" && name === "model" && value === "large";
  return keyOfFields(fields.map((field) => (moved(field) ? ["model", "default"] : field)));
}

/** Names a request. An answer is kept with its key, and counts only while the controls still give that key. */
export function keyOf(controls: Controls, catalog: Catalog): string {
  return keyOfFields(requestOf(controls, catalog));
}

/** A ladder holds while everything but the length stays the same. */
export function ladderKey(controls: Controls, catalog: Catalog): string {
  return keyOf({ ...controls, words: undefined }, catalog);
}

export function statusOf(photo: Photo, catalog: Catalog): "pending" | "failed" | "done" {
  const key = keyOf(photo.controls, catalog);
  if (photo.result?.key === key) return "done";
  return photo.failure?.key === key || isUnreadable(photo) ? "failed" : "pending";
}

/** The caption that is shown and copied. */
export function wordingOf({ edit, result }: SavedPhoto): Wording | undefined {
  return edit ?? result?.caption;
}

export function isUnsure({ confidence }: Alternative): boolean {
  return confidence < REVIEW_BELOW;
}

export function needsReview({ edit, result }: Photo): boolean {
  return !edit && result !== undefined && isUnsure(result.caption);
}

/** Whether the file itself is at fault, so that no control can help. */
export function isUnreadable({ failure }: Photo): boolean {
  return /^(empty|unsupported|broken)_image$|_too_large$/.test(failure?.code ?? "");
}

/** Why the photo's present controls give no caption, where they are at fault. */
export function controlsFault(photo: Photo, catalog: Catalog): string | undefined {
  const { failure } = photo;
  return statusOf(photo, catalog) === "failed" && /_controls?$/.test(failure?.code ?? "")
    ? failure?.message
    : undefined;
}

export function ladderOf({ ladder, controls }: Photo, catalog: Catalog): Ladder | undefined {
  return ladder?.key === ladderKey(controls, catalog) ? ladder : undefined;
}

export function samplesOf({ samples, controls }: Photo, catalog: Catalog): Samples | undefined {
  return samples?.key === keyOf(controls, catalog) ? samples : undefined;
}
