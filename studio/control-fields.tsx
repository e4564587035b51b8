// A field for each control that has a label in the library's table. Its kind picks the field.
import { Fragment, type VNode } from "preact";
import { useState } from "preact/hooks";
import { CONTROL_NAMES, CONTROLS, type ControlName } from "../src/controls/table.js";
import { type ChipList, PhraseInput, RemoveChip } from "./chips.js";
import {
  type Catalog,
  type Controls,
  inPageWords,
  modelOf,
  mostWords,
  refusal,
  stylesOf,
  wordRange,
} from "./controls.js";
import { Problem } from "./problem.js";

export interface ControlsProps {
  controls: Controls;
  catalog: Catalog;
  onChange(change: Partial<Controls>): void;
}

type FieldProps = ControlsProps & { name: ControlName };

/** These are always in sight. The others wait under "More controls". */
const MAIN: readonly ControlName[] = ["words", "maxChars", "mention", "avoid", "neutral", "paragraph", "lang"];

const PRESETS: Partial<Record<ControlName, { value: number; purpose: string }>> = {
  maxChars: { value: 125, purpose: "alt text" },
  maxTokens: { value: 77, purpose: "CLIP" },
};

const LANGUAGE_NAMES = new Intl.DisplayNames("en", { type: "language" });

function capitalised(text: string): string {
  return text[0].toUpperCase() + text.slice(1);
}

function Label({ name }: { name: ControlName }): VNode {
  return (
    <label class="label" for={name}>
      {CONTROLS[name].label}
    </label>
  );
}

/** The slider's first stop is any length. A level taken from the ladder sits at the middle of its range. */
function LengthField({ controls, catalog, onChange }: FieldProps): VNode {
  const { words } = controls;
  const [min, max] = wordRange(controls);
  const reading = words ? `${words.replace("-", "–")} ${words === "1" ? "word" : "words"}` : "Any length";
  const most = mostWords(controls, catalog);
  return (
    <>
      <div class="field-head">
        <Label name="words" />
        <span class="reading">{reading}</span>
      </div>
      <input
        id="words"
        type="range"
        min={0}
        max={most}
        value={Math.round((min + max) / 2)}
        aria-valuetext={reading}
        onInput={({ currentTarget: { value } }): void => onChange({ words: value === "0" ? undefined : value })}
      />
      <div class="field-head hint scale" aria-hidden="true">
        <span>any</span>
        <span>{most}</span>
      </div>
    </>
  );
}

function NumberField({ name, controls, onChange, min, max }: FieldProps & { min: number; max: number }): VNode {
  // What is typed but is not valid stays in the field, and the last good value holds.
  const [invalid, setInvalid] = useState<string>();
  const preset = PRESETS[name];

  function type(text: string): void {
    const value = text.trim() === "" ? undefined : Number(text);
    const valid = value === undefined || (/^\s*\d+\s*$/.test(text) && value >= min && value <= max);
    setInvalid(valid ? undefined : text);
    if (valid) onChange({ [name]: value });
  }

  return (
    <>
      <Label name={name} />
      <div class="limit">
        <input
          id={name}
          inputMode="numeric"
          autocomplete="off"
          placeholder="None"
          aria-invalid={invalid !== undefined}
          aria-describedby={`${name}-fault`}
          value={invalid ?? String(controls[name] ?? "")}
          onInput={({ currentTarget }): void => type(currentTarget.value)}
        />
        {preset && (
          <button type="button" class="quiet" onClick={(): void => type(`${preset.value}`)}>
            {preset.value} for {preset.purpose}
          </button>
        )}
      </div>
      <p id={`${name}-fault`} class="hint over" aria-live="polite">
        {invalid !== undefined && `Enter a whole number from ${min} to ${max}, or nothing.`}
      </p>
    </>
  );
}

function TextField({ name, controls, catalog, onChange }: FieldProps): VNode {
  const Input = CONTROLS[name].kind === "text" ? "textarea" : "input";
  const model = modelOf(controls, catalog);
  const isUnread = name === "context" && Boolean(controls.context) && !model.reads.includes(name);
  return (
    <>
      <Label name={name} />
      <Input
        id={name}
        autocomplete="off"
        aria-describedby={`${name}-help`}
        value={String(controls[name] ?? "")}
        onInput={({ target }: Event): void => onChange({ [name]: (target as HTMLInputElement).value || undefined })}
      />
      <p id={`${name}-help`} class="hint">
        {isUnread ? `The model ${model.name} was not trained to read this.` : `${capitalised(CONTROLS[name].help)}.`}
      </p>
    </>
  );
}

function ListField({ name, controls, onChange, max }: FieldProps & { max: number }): VNode {
  const list = (controls[name] ?? []) as readonly string[];
  const chips: ChipList = { id: name, list, onChange: (changed): void => onChange({ [name]: changed }) };
  const placeholders: Partial<Record<ControlName, string>> = {
    mention: "A word or name to include",
    avoid: "A word to leave out",
  };
  return (
    <>
      <legend class="label">{CONTROLS[name].label}</legend>
      <PhraseInput
        chips={chips}
        action={`Add a phrase to ${name}`}
        placeholder={placeholders[name] ?? "Add a word"}
        most={max}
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
    </>
  );
}

function SwitchField({ name, controls, onChange }: FieldProps): VNode {
  return (
    <label class="toggle">
      <input
        type="checkbox"
        checked={Boolean(controls[name])}
        onChange={({ currentTarget }): void => onChange({ [name]: currentTarget.checked })}
      />
      <b>{CONTROLS[name].label}</b> <span class="hint">{capitalised(CONTROLS[name].help)}</span>
    </label>
  );
}

function ChoiceField({ name, controls, onChange, choices }: FieldProps & { choices: readonly string[] }): VNode {
  return (
    <>
      <Label name={name} />
      <select
        id={name}
        value={choices.find((choice) => choice === controls[name]) ?? ""}
        onChange={({ currentTarget }): void => onChange({ [name]: currentTarget.value || undefined })}
      >
        <option value="">The model's own</option>
        {choices.map((choice) => (
          <option key={choice} value={choice}>
            {capitalised(choice)}
          </option>
        ))}
      </select>
    </>
  );
}

export function LanguageOptions({ catalog }: { catalog: Catalog }): VNode {
  return (
    <>
      {[...new Set(catalog.models.flatMap(({ languages }) => languages))].map((code) => (
        <option key={code} value={code}>
          {LANGUAGE_NAMES.of(code)}
        </option>
      ))}
    </>
  );
}

/** The language and the model, either of which may change the other. */
function ModelFields({ controls, catalog, onChange }: FieldProps): VNode {
  const { lang } = controls;
  const model = modelOf(controls, catalog);
  const offered = catalog.models.filter(({ name, aliasOf }) => !aliasOf || name === model.name);

  function choose(name: string): void {
    const { languages, styles } = catalog.models.find((each) => each.name === name) ?? model;
    const style = styles.includes(controls.style ?? "") ? controls.style : undefined;
    onChange({ model: name, modelIsChosen: true, lang: languages.includes(lang) ? lang : languages[0], style });
  }

  return (
    <>
      <div class="pair">
        <Label name="lang" />
        <select id="lang" value={lang} onChange={({ currentTarget }): void => onChange({ lang: currentTarget.value })}>
          <LanguageOptions catalog={catalog} />
        </select>
        <label class="label" for="model">
          Model
        </label>
        <select id="model" value={model.name} onChange={({ currentTarget }): void => choose(currentTarget.value)}>
          {offered.map(({ name }) => (
            <option key={name} value={name}>
              {name}
            </option>
          ))}
        </select>
      </div>
      <div aria-live="polite">{model.notice && <p class="notice">{model.notice}</p>}</div>
      {lang !== "en" && <p class="hint">Write what to mention and avoid in {LANGUAGE_NAMES.of(lang)}.</p>}
    </>
  );
}

function inputOf(props: FieldProps): VNode {
  const { name, controls, catalog } = props;
  const control = CONTROLS[name];
  if (name === "lang") return <ModelFields {...props} />;
  switch (control.kind) {
    case "range":
      return <LengthField {...props} />;
    case "whole":
      return <NumberField {...props} min={control.min} max={control.max ?? Number.MAX_SAFE_INTEGER} />;
    case "phrases":
    case "lemmas":
      return <ListField {...props} max={control.max} />;
    case "switch":
      return <SwitchField {...props} />;
    case "choice":
      return <ChoiceField {...props} choices={name === "style" ? stylesOf(controls, catalog) : control.choices} />;
    default:
      return <TextField {...props} />;
  }
}

export function Field(props: FieldProps): VNode {
  const refused = refusal(modelOf(props.controls, props.catalog), props.name);
  return (
    <fieldset class={`field ${CONTROLS[props.name].kind}`} disabled={refused !== undefined}>
      {inputOf(props)}
      {refused && <p class="hint">{refused}</p>}
    </fieldset>
  );
}

interface PanelProps extends ControlsProps {
  /** Why the controls give no caption. It stands under the field that was changed last, where the person is looking. */
  fault?: string;
  /** Those that the page shows in another way. */
  without?: readonly ControlName[];
}

export function ControlFields({ controls, catalog, onChange, fault, without = [] }: PanelProps): VNode {
  const more = CONTROL_NAMES.filter((name) => CONTROLS[name].label && ![...MAIN, ...without].includes(name));
  const inUse = more.filter((name) => [controls[name] || []].flat().length > 0);
  const [isOpen, setOpen] = useState(inUse.length > 0);
  const [changed, setChanged] = useState<ControlName>();
  const place = changed && (isOpen || MAIN.includes(changed)) ? changed : undefined;
  const problem = <Problem text={fault && inPageWords(fault)} />;

  function fieldOf(name: ControlName): VNode {
    function change(values: Partial<Controls>): void {
      setChanged(name);
      onChange(values);
    }
    return (
      <Fragment key={name}>
        <Field name={name} controls={controls} catalog={catalog} onChange={change} />
        {name === place && problem}
      </Fragment>
    );
  }

  return (
    <>
      {!place && problem}
      {MAIN.map(fieldOf)}
      <details class="more" open={isOpen} onToggle={({ currentTarget }): void => setOpen(currentTarget.open)}>
        <summary>
          <b>More controls</b>{" "}
          <span class="hint">
            {inUse.length > 0 ? `${inUse.length} in use` : more.map((name) => CONTROLS[name].label).join(", ")}
          </span>
        </summary>
        <div class="fields">{more.map(fieldOf)}</div>
      </details>
    </>
  );
}
