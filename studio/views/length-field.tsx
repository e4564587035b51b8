import type { VNode } from "preact";
import { setControls } from "../state/editing.js";
import { mostWords, wordRange } from "../state/levels.js";
import type { PhotoProps } from "./desk.js";

/** The slider's first stop is any length. A level taken from the ladder sits at the middle of its range. */
export function LengthField({ photo, catalog }: PhotoProps): VNode {
  const { words } = photo.controls;
  const [min, max] = wordRange(photo.controls);
  const value = Math.round((min + max) / 2);
  const label = words ? `${words.replace("-", "–")} ${words === "1" ? "word" : "words"}` : "Any length";
  const set = (count: number): void => setControls(photo, { words: count > 0 ? `${count}` : undefined });
  const most = mostWords(photo.controls, catalog);
  return (
    <div class="field">
      <div class="field-head">
        <label class="kicker" for="length">
          Length
        </label>
        <span class="reading">{label}</span>
      </div>
      <input
        id="length"
        type="range"
        min={0}
        max={most}
        value={value}
        aria-valuetext={label}
        onInput={({ currentTarget }): void => set(currentTarget.valueAsNumber)}
      />
      <div class="field-head hint scale" aria-hidden="true">
        <span>any</span>
        <span>{most}</span>
      </div>
    </div>
  );
}
