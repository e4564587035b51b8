import type { VNode } from "preact";
import type { Alternative } from "../state/api.js";
import { isUnsure, type Photo, wordingOf } from "../state/photo.js";
import { plural } from "../state/plural.js";

/** A caption that a click puts in place of the photo's. */
export function Choice({ photo, caption, onTake }: { photo: Photo; caption: Alternative; onTake(): void }): VNode {
  return (
    <button type="button" class="choice" aria-current={caption.text === wordingOf(photo)?.text} onClick={onTake}>
      <span class="prose" lang={photo.controls.lang}>
        {caption.text}
      </span>{" "}
      <span class="hint">
        {isUnsure(caption) && <span class="badge review">Review </span>}
        {plural(caption.words, "word")}
      </span>
    </button>
  );
}
