import type { VNode } from "preact";
import { type State, setState } from "../state/store.js";
import { focusHome } from "./focus.js";

/** A line would otherwise break between a flag's dashes and its name. */
function withWholeFlags(text: string): (VNode | string)[] {
  return text.split(/(--[a-z]{1,12}\b)/).map((part, at) => (at % 2 === 1 ? <span key={at}>{part}</span> : part));
}

/** The toast, and the one live region, which speaks of finished things only. */
export function Messages({ state: { toast, announcement } }: { state: State }): VNode {
  function close(undo?: () => void): void {
    setState({ toast: undefined });
    undo?.();
    focusHome();
  }
  return (
    <>
      <p class="visually-hidden" role="status">
        <span key={announcement?.count}>{announcement?.text}</span>
      </p>
      {toast && (
        <div class="toast">
          <p>{withWholeFlags(toast.text)}</p>
          {toast.undo && (
            <button type="button" onClick={(): void => close(toast.undo)}>
              Undo
            </button>
          )}
          <button type="button" aria-label="Close the message" onClick={(): void => close()}>
            ×
          </button>
        </div>
      )}
    </>
  );
}
