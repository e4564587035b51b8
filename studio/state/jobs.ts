import type { RequestError } from "../request.js";
import type { Caption, Catalog, Fields } from "./api.js";
import { fieldsOf, keyOf } from "./controls.js";
import { levelsOf } from "./levels.js";
import { isUnsure, ladderOf, type Photo, samplesOf, statusOf } from "./photo.js";
import { plural } from "./plural.js";
import { announce, type State, selectedPhoto, updatePhoto } from "./store.js";

const SAMPLES = 4;

/** A request that the state calls for, and what to do with its answer. */
export interface Job {
  /** Equal for jobs that ask the same of the same photo for the same purpose. */
  readonly id: string;
  readonly photo: Photo;
  readonly fields: Fields;
  /** Whether a person is waiting for it. */
  readonly urgent: boolean;
  draft?(text: string): void;
  done(caption: Caption): void;
  fail(error: RequestError): void;
}

function ask(purpose: string, photo: Photo, fields: Fields): Pick<Job, "id" | "photo" | "fields"> {
  return { id: JSON.stringify([purpose, photo.id, fields]), photo, fields };
}

function captionJob(photo: Photo, catalog: Catalog, urgent: boolean): Job | undefined {
  if (statusOf(photo, catalog) !== "pending") return undefined;
  const { id, controls } = photo;
  const key = keyOf(controls, catalog);
  const isShown = (): boolean => selectedPhoto()?.id === id;
  return {
    ...ask("caption", photo, fieldsOf(controls, catalog)),
    urgent,
    draft(draft): void {
      if (isShown()) updatePhoto(id, () => ({ draft }));
    },
    done(caption): void {
      updatePhoto(id, () => ({ result: { key, caption }, draft: undefined, failure: undefined }));
      if (isShown()) announce(`The model wrote: ${caption.text}${isUnsure(caption) ? " Low confidence." : ""}`);
    },
    fail: ({ code, message }): void => updatePhoto(id, () => ({ failure: { key, code, message }, draft: undefined })),
  };
}

function samplesJob(photo: Photo, catalog: Catalog): Job | undefined {
  const samples = samplesOf(photo, catalog);
  if (!samples || samples.answer) return undefined;
  const fields: Fields = [...fieldsOf(photo.controls, catalog), ["count", `${SAMPLES}`], ["seed", `${samples.seed}`]];
  return {
    ...ask("samples", photo, fields),
    urgent: true,
    done({ alternatives = [], ...best }): void {
      const all = [best, ...alternatives];
      const answer = all.filter(({ text }, at) => all.findIndex((other) => other.text === text) === at);
      updatePhoto(photo.id, () => ({ samples: { ...samples, answer } }));
      announce(`${plural(answer.length, "caption")} to choose from.`);
    },
    fail: ({ message }): void => updatePhoto(photo.id, () => ({ samples: { ...samples, answer: message } })),
  };
}

function rungJob(photo: Photo, catalog: Catalog): Job | undefined {
  const ladder = ladderOf(photo, catalog);
  if (!ladder?.running) return undefined;
  const [words, ...rest] = levelsOf(photo.controls, catalog).slice(ladder.rungs.length);
  const done = (rung: Caption | string): void => {
    updatePhoto(photo.id, () => ({ ladder: { ...ladder, rungs: [...ladder.rungs, rung], running: rest.length > 0 } }));
    if (rest.length === 0) announce("The ladder is complete.");
  };
  const fields = fieldsOf({ ...photo.controls, words }, catalog);
  return { ...ask("rung", photo, fields), urgent: false, done, fail: ({ message }): void => done(message) };
}

/** Every request that is still needed, the most pressing first. */
export function jobsOf(state: State): Job[] {
  const { catalog, connection, photos } = state;
  const shown = selectedPhoto(state);
  if (!catalog || !shown || connection !== "open") return [];
  return [
    captionJob(shown, catalog, true),
    samplesJob(shown, catalog),
    rungJob(shown, catalog),
    ...photos.filter((photo) => photo !== shown).map((photo) => captionJob(photo, catalog, false)),
  ].filter((job) => job !== undefined);
}
