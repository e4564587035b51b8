import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { Catalog } from "../state/api.js";
import { remove, select } from "../state/collection.js";
import { needsReview, type Photo, statusOf } from "../state/photo.js";
import { focusHome } from "./focus.js";
import { Picture } from "./picture.js";

const STEPS: Record<string, number> = {
  ArrowLeft: -1,
  ArrowUp: -1,
  ArrowRight: 1,
  ArrowDown: 1,
  Home: -Infinity,
  End: Infinity,
};

function markOf(photo: Photo, catalog: Catalog): string | undefined {
  const status = statusOf(photo, catalog);
  if (status !== "done") return status;
  if (photo.edit) return "edited";
  return needsReview(photo) ? "review" : undefined;
}

/** One stop for the Tab key, however many images there are. */
export function Strip({ photos, shown, catalog }: { photos: readonly Photo[]; shown: Photo; catalog: Catalog }): VNode {
  const current = useRef<HTMLButtonElement>(null);
  useEffect(() => current.current?.scrollIntoView({ block: "nearest", inline: "nearest" }), [shown.id]);

  function onKeyDown(event: KeyboardEvent): void {
    const step = STEPS[event.key];
    if (event.altKey || event.metaKey) return;
    if (step) select(photos[Math.max(0, Math.min(photos.length - 1, photos.indexOf(shown) + step))]);
    else if (event.key === "Delete") remove([shown]);
    else return;
    event.preventDefault();
    focusHome();
  }

  return (
    <nav class="strip" aria-label="Images">
      <p id="strip-keys" hidden>
        The arrow keys go to another image, and Delete removes this one.
      </p>
      <ol>
        {photos.map((photo) => {
          const mark = markOf(photo, catalog);
          const isShown = photo === shown;
          return (
            <li key={photo.id}>
              <button
                type="button"
                ref={isShown ? current : undefined}
                title={photo.name}
                tabIndex={isShown ? 0 : -1}
                aria-label={mark ? `${photo.name}, ${mark}` : photo.name}
                aria-describedby="strip-keys"
                aria-current={isShown}
                onClick={(): void => select(photo)}
                onKeyDown={onKeyDown}
              >
                <Picture photo={photo} thumbnail />
                {mark && <span class={`badge ${mark}`}>{mark}</span>}
              </button>
            </li>
          );
        })}
      </ol>
    </nav>
  );
}
