import type { VNode } from "preact";
import { modelOf, refusal } from "../state/controls.js";
import { setControls } from "../state/editing.js";
import { type ChipList, RemoveChip } from "./chip.js";
import type { PhotoProps } from "./desk.js";
import { PhraseInput } from "./phrase-input.js";

const WORDING = {
  mention: { title: "Mention", placeholder: "A word or name to include" },
  avoid: { title: "Avoid", placeholder: "A word to leave out" },
};

export function PhraseField({ photo, catalog, name }: PhotoProps & { name: "mention" | "avoid" }): VNode {
  const list = photo.controls[name];
  const refused = refusal(modelOf(photo.controls, catalog), name);
  const chips: ChipList = { id: name, list, onChange: (changed): void => setControls(photo, { [name]: changed }) };
  return (
    <fieldset class="field" disabled={refused !== undefined}>
      <legend class="kicker">{WORDING[name].title}</legend>
      <PhraseInput
        {...chips}
        id={`${name}-input`}
        action={`Add a phrase to ${name}`}
        placeholder={WORDING[name].placeholder}
        most={catalog.limits[name]}
        mostChars={catalog.limits.phraseChars}
      />
      {list.length > 0 && (
        <ul id={name} class={`chips ${name}`}>
          {list.map((phrase, at) => (
            <li key={phrase} class="chip">
              <span>{phrase}</span>
              <RemoveChip chips={chips} at={at} />
            </li>
          ))}
        </ul>
      )}
      {refused && <p class="hint">{refused}</p>}
    </fieldset>
  );
}
