import type { VNode } from "preact";
import { countChars, countWords } from "../../src/text/words.js";
import { modelOf, refusal } from "../state/controls.js";
import { needsReview, statusOf, wordingOf } from "../state/photo.js";
import { plural } from "../state/plural.js";
import type { State } from "../state/store.js";
import { CopyButton } from "./copy-button.js";
import type { PhotoProps } from "./desk.js";
import { focusSoon } from "./focus.js";

function activity({ connection, delay }: State, draft?: string): string {
  if (connection !== "open") return "Waiting for the server";
  return delay && !draft ? `${delay}. Trying again…` : "Writing…";
}

/** The line under the caption: its counts and marks, and what can be done with it. */
export function CaptionFacts({ photo, catalog, state }: PhotoProps & { state: State }): VNode {
  const { edit, draft, result, controls } = photo;
  const status = statusOf(photo, catalog);
  const wording = wordingOf(photo);
  const text = edit?.text ?? draft ?? wording?.text;
  const limit = refusal(modelOf(controls, catalog), "maxChars") ? undefined : controls.maxChars;
  const chars = countChars(text ?? "");
  const over = limit === undefined ? 0 : chars - limit;
  return (
    <div class="facts">
      <p id="caption-facts" class="hint">
        {edit && <span class="badge edited">Edited by hand </span>}
        {status === "done" && needsReview(photo) && <span class="badge review">Review: low confidence </span>}
        {text !== undefined && (
          <>
            <span>{plural(countWords(text), "word")} </span>
            <span class={over > 0 ? "over" : undefined}>
              {limit ? `${chars} of ${plural(limit, "character")}` : plural(chars, "character")}
              {over > 0 && `, ${over} over`}{" "}
            </span>
          </>
        )}
        {status === "done" && !edit && <span>confidence {result?.caption.confidence.toFixed(3).slice(0, 4)}</span>}
        {status === "pending" && <span class="activity">{activity(state, draft)}</span>}
      </p>
      <div class="actions">
        <button type="button" class="quiet" disabled={!wording} onClick={(): void => focusSoon("#caption")}>
          Edit
        </button>
        <CopyButton text={edit || !draft ? wording?.text : undefined} />
      </div>
    </div>
  );
}
