import type { VNode } from "preact";
import type { Question } from "./questions.js";

interface Props {
  question: Question;
  /** The answer that was saved before. */
  saved?: number | string;
}

export function Choice({ question: { name, legend, options }, saved }: Props): VNode {
  return (
    <fieldset class={`choice ${name}`}>
      <legend class="kicker">{legend}</legend>
      {options.map(({ value, label, key }) => (
        <label key={value}>
          <input type="radio" name={name} value={value} defaultChecked={value === saved} aria-keyshortcuts={key} />
          <span>{label}</span>
          <span class="key" aria-hidden="true">
            {key}
          </span>
        </label>
      ))}
    </fieldset>
  );
}
