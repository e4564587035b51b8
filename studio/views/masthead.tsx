import type { VNode } from "preact";
import { remove } from "../state/collection.js";
import { exportAll } from "../state/export.js";
import { needsReview, statusOf } from "../state/photo.js";
import { plural } from "../state/plural.js";
import type { State } from "../state/store.js";
import { focusHome } from "./focus.js";
import { Picker } from "./picker.js";

function tally({ photos, catalog }: State): string {
  const waiting = photos.filter((photo) => catalog && statusOf(photo, catalog) === "pending").length;
  const unsure = photos.filter(needsReview).length;
  const parts = [plural(photos.length, "image"), waiting && `${waiting} to write`, unsure && `${unsure} to review`];
  return parts.filter(Boolean).join(" · ");
}

export function Masthead({ state }: { state: State }): VNode {
  const { photos, catalog, connection } = state;
  function removeAll(): void {
    remove(photos);
    focusHome();
  }
  return (
    <header class="masthead">
      <h1>
        cutline <span>studio</span>
      </h1>
      {photos.length > 0 && catalog && connection !== "locked" && (
        <>
          <p class="hint tally">{tally(state)}</p>
          <div class="actions">
            <button type="button" class="quiet" onClick={removeAll}>
              Remove all
            </button>
            <Picker>Add images</Picker>
            <button type="button" class="primary" onClick={exportAll}>
              Export all
            </button>
          </div>
        </>
      )}
    </header>
  );
}
