import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { modelOf, refusal } from "../state/controls.js";
import { setControls } from "../state/editing.js";
import type { PhotoProps } from "./desk.js";

const ALT_TEXT_CHARS = 125;

export function LimitField({ photo, catalog }: PhotoProps): VNode {
  const refused = refusal(modelOf(photo.controls, catalog), "maxChars");
  const most = catalog.limits.maxChars;
  // What is typed but is no limit stays in the field, and the last good limit holds.
  const [invalid, setInvalid] = useState<string>();

  function type(text: string): void {
    const maxChars = text.trim() === "" ? undefined : Number(text);
    const valid = maxChars === undefined || (/^\s*\d+\s*$/.test(text) && maxChars >= 1 && maxChars <= most);
    setInvalid(valid ? undefined : text);
    if (valid) setControls(photo, { maxChars });
  }

  return (
    <div class="field">
      <label class="kicker" for="limit">
        Character limit
      </label>
      <div class="limit">
        <input
          id="limit"
          inputMode="numeric"
          autocomplete="off"
          placeholder="None"
          disabled={refused !== undefined}
          aria-invalid={invalid !== undefined}
          aria-describedby="limit-note"
          value={invalid ?? photo.controls.maxChars ?? ""}
          onInput={({ currentTarget }): void => type(currentTarget.value)}
        />
        <button
          type="button"
          class="quiet"
          disabled={refused !== undefined}
          onClick={(): void => type(`${ALT_TEXT_CHARS}`)}
        >
          {ALT_TEXT_CHARS} for alt text
        </button>
      </div>
      <p id="limit-note" class={refused ? "hint" : "hint over"} aria-live="polite">
        {refused ?? (invalid !== undefined && `Enter a whole number from 1 to ${most}, or nothing.`)}
      </p>
    </div>
  );
}
