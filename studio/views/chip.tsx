import type { VNode } from "preact";
import { announce } from "../state/store.js";
import { focusSoon } from "./focus.js";

export interface ChipList {
  /** Of the list's element. Its field for adding has the id `${id}-input`. */
  id: string;
  list: readonly string[];
  onChange(list: readonly string[]): void;
}

/** Removes a chip, and leaves the focus on a neighbour or, with none, in the field. */
export function removeChip({ id, list, onChange }: ChipList, at: number): void {
  onChange(list.toSpliced(at, 1));
  announce(`Removed ${list[at]}.`);
  focusSoon(list.length > 1 ? `#${id} li:nth-child(${Math.min(at + 1, list.length - 1)}) button` : `#${id}-input`);
}

export function RemoveChip({ chips, at }: { chips: ChipList; at: number }): VNode {
  return (
    <button
      type="button"
      class="remove"
      aria-label={`Remove ${chips.list[at]}`}
      onClick={(): void => removeChip(chips, at)}
    >
      ×
    </button>
  );
}
