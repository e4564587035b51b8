import type { VNode } from "preact";
import { type State, setState } from "../state/store.js";
import { focusHome } from "./focus.js";

const MOST_SHOWN = 3;

/** Troubles that are not one image's. */
export function Notices({ state: { connection, storageFault, refusals = [] } }: { state: State }): VNode {
  function dismiss(): void {
    setState({ refusals: [] });
    focusHome();
  }
  return (
    <div class="notices" role="alert">
      {connection === "lost" && (
        <p class="notice error">The server does not answer. Start it again, and the studio will carry on by itself.</p>
      )}
      {storageFault && <p class="notice">{storageFault}</p>}
      {refusals.length > 0 && (
        <div class="notice error with-action">
          <p>
            Not added: {refusals.slice(0, MOST_SHOWN).join(" ")}
            {refusals.length > MOST_SHOWN && ` And ${refusals.length - MOST_SHOWN} more.`}
          </p>
          <button type="button" onClick={dismiss}>
            Dismiss
          </button>
        </div>
      )}
    </div>
  );
}
