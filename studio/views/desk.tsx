import type { VNode } from "preact";
import type { Catalog } from "../state/api.js";
import { remove } from "../state/collection.js";
import { isUnreadable, type Photo } from "../state/photo.js";
import type { State } from "../state/store.js";
import { Alternatives } from "./alternatives.js";
import { CaptionFacts } from "./caption-facts.js";
import { CaptionText } from "./caption-text.js";
import { ControlPanel } from "./control-panel.js";
import { focusHome } from "./focus.js";
import { Ladder } from "./ladder.js";
import { Picture } from "./picture.js";
import { Skeleton } from "./skeleton.js";
import { Suggestion } from "./suggestion.js";

export interface PhotoProps {
  photo: Photo;
  catalog: Catalog;
}

/** Everything about the selected image. */
export function Desk({ state, ...props }: PhotoProps & { state: State }): VNode {
  const { photo } = props;
  function discard(): void {
    remove([photo]);
    focusHome();
  }
  return (
    <div class="desk">
      <div class="slug">
        <h2 title={photo.name}>{photo.name}</h2>
        <button type="button" class="quiet" aria-label="Remove this image" onClick={discard}>
          Remove
        </button>
      </div>
      <div class="plate">
        <Picture photo={photo} />
      </div>
      {isUnreadable(photo) && !photo.result ? (
        <p class="notice error unreadable" role="alert">
          {photo.failure?.message}
        </p>
      ) : (
        <>
          <CaptionText {...props} />
          <CaptionFacts {...props} state={state} />
          <Suggestion {...props} />
          <Skeleton {...props} />
          <ControlPanel {...props} many={state.photos.length > 1} />
          <Alternatives {...props} />
          <Ladder {...props} />
        </>
      )}
    </div>
  );
}
