import type { VNode } from "preact";
import { retry, setText } from "../state/editing.js";
import { needsReview, statusOf, wordingOf } from "../state/photo.js";
import type { PhotoProps } from "./desk.js";
import { focusSoon } from "./focus.js";

/** A longer text is set in smaller type. */
const LONG_CHARS = 200;

/** The caption, which is typed over in place, and why there is no new one. */
export function CaptionText({ photo, catalog }: PhotoProps): VNode {
  const { edit, draft, failure } = photo;
  const status = statusOf(photo, catalog);
  const wording = wordingOf(photo);
  const text = edit?.text ?? (draft || wording?.text) ?? "";
  const stale = !edit && !draft && status !== "done";
  const flags = [status, stale && "stale", status === "done" && needsReview(photo) && "review"];
  function again(): void {
    retry(photo);
    focusSoon("#caption");
  }
  return (
    <div class={`cutline ${flags.filter(Boolean).join(" ")}`}>
      <div class={text.length > LONG_CHARS ? "growing long" : "growing"} data-text={text}>
        <textarea
          id="caption"
          aria-label="Caption"
          aria-describedby="caption-facts"
          rows={1}
          lang={edit || stale ? wording?.lang : photo.controls.lang}
          placeholder={edit ? "Write a caption" : status === "failed" ? "No caption yet" : "Looking at the image…"}
          readOnly={!wording}
          value={text}
          onInput={({ currentTarget }): void => setText(photo, currentTarget.value)}
        />
      </div>
      {status === "failed" && failure && (
        <div class="notice error with-action" role="alert">
          <p>{failure.message}</p>
          {!/_controls?$/.test(failure.code) && (
            <button type="button" onClick={again}>
              Try again
            </button>
          )}
        </div>
      )}
    </div>
  );
}
