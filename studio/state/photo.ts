import type { Alternative, Caption, Catalog } from "./api.js";
import { type Controls, keyOf } from "./controls.js";
import { ladderKey } from "./levels.js";

/** About one plain caption in ten is less confident than this, and those score worst (docs/models.md). */
const REVIEW_BELOW = 0.5;

export interface Wording {
  readonly text: string;
  readonly lang: string;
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
  readonly edit?: Wording;
}

export interface Ladder {
  readonly key: string;
  readonly running: boolean;
  /** From level 1 up: a caption, or why there is none. */
  readonly rungs: readonly (Caption | string)[];
}

export interface Samples {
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

export type Status = "pending" | "failed" | "done";

export function statusOf(photo: Photo, catalog: Catalog): Status {
  const key = keyOf(photo.controls, catalog);
  if (photo.result?.key === key) return "done";
  return photo.failure?.key === key || isUnreadable(photo) ? "failed" : "pending";
}

/** The caption that is copied and exported. */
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

export function ladderOf({ ladder, controls }: Photo, catalog: Catalog): Ladder | undefined {
  return ladder?.key === ladderKey(controls, catalog) ? ladder : undefined;
}

export function samplesOf({ samples, controls }: Photo, catalog: Catalog): Samples | undefined {
  return samples?.key === keyOf(controls, catalog) ? samples : undefined;
}
