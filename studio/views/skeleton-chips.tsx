import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { moved } from "../state/phrases.js";
import { announce } from "../state/store.js";
import { type ChipList, RemoveChip, removeChip } from "./chip.js";
import { focusSoon } from "./focus.js";

const STEPS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1 };

/** Moves a chip if `to` is a place in the list. */
export function moveChip({ list, onChange }: ChipList, from: number, to: number): void {
  if (to === from || list[to] === undefined) return;
  onChange(moved(list, from, to));
  announce(`${list[from]} is now word ${to + 1} of ${list.length}.`);
}

interface Props {
  chips: ChipList;
  picked?: string;
  onPick(word?: string): void;
}

export function SkeletonChips({ chips, picked, onPick }: Props): VNode {
  const [drag, setDrag] = useState<{ from: number; to: number }>();

  function onKeyDown(event: KeyboardEvent, at: number): void {
    const to = at + STEPS[event.key];
    if (event.altKey || event.metaKey) return;
    if (chips.list[to] !== undefined) {
      moveChip(chips, at, to);
      focusSoon(`#${chips.id} li:nth-child(${to + 1}) button`);
    } else if (event.key === "Delete" || event.key === "Backspace") removeChip(chips, at);
    else return;
    event.preventDefault();
  }

  function start(event: DragEvent, at: number): void {
    // Safari starts no drag without data.
    event.dataTransfer?.setData("application/x-cutline-chip", `${at}`);
    setDrag({ from: at, to: at });
  }

  function hover(event: DragEvent, to: number): void {
    if (!drag) return;
    event.preventDefault();
    if (to !== drag.to) setDrag({ ...drag, to });
  }

  function markOf(at: number): string {
    if (at === drag?.from) return "lifted";
    if (at !== drag?.to) return "";
    return at < drag.from ? "drop-before" : "drop-after";
  }

  return (
    <ol id={chips.id} class="chips" lang="en">
      {chips.list.map((word, at) => (
        <li
          key={word}
          class={`chip ${markOf(at)}`}
          draggable
          onDragStart={(event): void => start(event, at)}
          onDragEnter={(event): void => hover(event, at)}
          onDragOver={(event): void => hover(event, at)}
          onDrop={(): void => drag && moveChip(chips, drag.from, at)}
          onDragEnd={(): void => setDrag(undefined)}
        >
          <button
            type="button"
            class="word"
            aria-pressed={word === picked}
            aria-describedby="skeleton-keys"
            onClick={(): void => onPick(word === picked ? undefined : word)}
            onKeyDown={(event): void => onKeyDown(event, at)}
          >
            {word}
          </button>
          <RemoveChip chips={chips} at={at} />
        </li>
      ))}
    </ol>
  );
}
