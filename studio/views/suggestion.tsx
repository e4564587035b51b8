import type { VNode } from "preact";
import { dropEdit } from "../state/editing.js";
import type { PhotoProps } from "./desk.js";
import { focusSoon } from "./focus.js";

/** Under a hand edit, the model's caption goes on following the controls here. */
export function Suggestion({ photo }: PhotoProps): VNode | null {
  const { edit, draft, result } = photo;
  if (!edit || !result) return null;
  function take(): void {
    dropEdit(photo);
    focusSoon("#caption");
  }
  return (
    <div class="suggestion with-action">
      <div>
        <p class="hint">Your edit stays, whatever the controls. The model's latest:</p>
        <p class="prose" lang={draft ? photo.controls.lang : result.caption.lang}>
          {draft || result.caption.text}
        </p>
      </div>
      <button type="button" onClick={take}>
        Use this
      </button>
    </div>
  );
}
