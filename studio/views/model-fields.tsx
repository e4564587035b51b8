import type { VNode } from "preact";
import { modelOf } from "../state/controls.js";
import { setControls } from "../state/editing.js";
import type { PhotoProps } from "./desk.js";

const LANGUAGE_NAMES = new Intl.DisplayNames("en", { type: "language" });

/** The language and the model, either of which may change the other. */
export function ModelFields({ photo, catalog }: PhotoProps): VNode {
  const { lang } = photo.controls;
  const model = modelOf(photo.controls, catalog);
  const languages = [...new Set(catalog.models.flatMap((each) => each.languages))];

  function choose(name: string): void {
    const written = catalog.models.find((each) => each.name === name)?.languages ?? [lang];
    setControls(photo, { model: name, lang: written.includes(lang) ? lang : written[0] });
  }

  return (
    <div class="field">
      <div class="pair">
        <label class="kicker" for="language">
          Language
        </label>
        <select
          id="language"
          value={lang}
          onChange={(event): void => setControls(photo, { lang: event.currentTarget.value })}
        >
          {languages.map((code) => (
            <option key={code} value={code}>
              {LANGUAGE_NAMES.of(code)}
            </option>
          ))}
        </select>
        <label class="kicker" for="model">
          Model
        </label>
        <select id="model" value={model.name} onChange={(event): void => choose(event.currentTarget.value)}>
          {catalog.models.map(({ name }) => (
            <option key={name} value={name}>
              {name}
            </option>
          ))}
        </select>
      </div>
      <div aria-live="polite">{model.notice && <p class="notice">{model.notice}</p>}</div>
      {lang !== "en" && <p class="hint">Write what to mention and avoid in {LANGUAGE_NAMES.of(lang)}.</p>}
    </div>
  );
}
