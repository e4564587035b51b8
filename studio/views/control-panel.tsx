import type { VNode } from "preact";
import { applyToAll, setControls } from "../state/editing.js";
import type { PhotoProps } from "./desk.js";
import { LengthField } from "./length-field.js";
import { LimitField } from "./limit-field.js";
import { ModelFields } from "./model-fields.js";
import { PhraseField } from "./phrase-field.js";

export function ControlPanel({ many, ...props }: PhotoProps & { many: boolean }): VNode {
  const { photo } = props;
  const toggle = (name: "paragraph" | "neutral", label: string, hint: string): VNode => (
    <label class="toggle">
      <input
        type="checkbox"
        checked={photo.controls[name]}
        onChange={({ currentTarget }): void => setControls(photo, { [name]: currentTarget.checked })}
      />
      <b>{label}</b> <span class="hint">{hint}</span>
    </label>
  );
  return (
    <section class="controls" aria-label="Controls">
      <LengthField {...props} />
      <LimitField {...props} />
      <PhraseField {...props} name="mention" />
      <PhraseField {...props} name="avoid" />
      <div>
        {toggle("neutral", "Neutral", "No gendered words")}
        {toggle("paragraph", "Paragraph", "Several sentences")}
      </div>
      <ModelFields {...props} />
      {many && (
        <div class="field apply">
          <button type="button" aria-describedby="apply-note" onClick={(): void => applyToAll(photo)}>
            Apply to all images
          </button>
          <p id="apply-note" class="hint">
            Each keeps its mentions, skeleton and edit.
          </p>
        </div>
      )}
    </section>
  );
}
