import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { phraseFault } from "../state/phrases.js";
import { announce } from "../state/store.js";

interface Props {
  id: string;
  /** Names the field and its button, as in "Add a word to avoid". */
  action: string;
  placeholder: string;
  list: readonly string[];
  most: number;
  mostChars: number;
  onChange(list: readonly string[]): void;
}

/** Adds one phrase to a list. Commas are part of it, as everywhere in cutline. */
export function PhraseInput({ id, action, placeholder, list, most, mostChars, onChange }: Props): VNode {
  const [text, setText] = useState("");
  const [fault, setFault] = useState<string>();

  function add(event: Event): void {
    event.preventDefault();
    const phrase = text.replace(/\s+/g, " ").trim();
    if (!phrase) return;
    const found = phraseFault(list, phrase, most, mostChars);
    setFault(found);
    if (found) return;
    onChange([...list, phrase]);
    announce(`Added ${phrase}.`);
    setText("");
  }

  function type(value: string): void {
    setText(value);
    setFault(undefined);
  }

  return (
    <form class="phrase-input" onSubmit={add}>
      <input
        id={id}
        aria-label={action}
        aria-invalid={fault !== undefined}
        placeholder={placeholder}
        autocomplete="off"
        autocapitalize="none"
        value={text}
        onInput={({ currentTarget }): void => type(currentTarget.value)}
      />
      <button type="submit" aria-label={action}>
        +
      </button>
      {fault && (
        <p class="hint over" role="alert">
          {fault}
        </p>
      )}
    </form>
  );
}
