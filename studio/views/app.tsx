import type { VNode } from "preact";
import { unlock } from "../state/connection.js";
import { type State, selectedPhoto } from "../state/store.js";
import { TokenForm } from "../token-form.js";
import { Desk } from "./desk.js";
import { DropTarget } from "./drop-target.js";
import { focusHome } from "./focus.js";
import { Masthead } from "./masthead.js";
import { Messages } from "./messages.js";
import { Notices } from "./notices.js";
import { Strip } from "./strip.js";
import { Welcome } from "./welcome.js";

async function enter(): Promise<void> {
  if (await unlock()) focusHome();
}

function Content({ state }: { state: State }): VNode | null {
  const { catalog, connection } = state;
  const photo = selectedPhoto(state);
  if (connection === "locked") return <TokenForm onSaved={enter} />;
  if (!catalog) return connection === "lost" ? null : <p class="connecting hint">Connecting to the server…</p>;
  return (
    <>
      {photo ? (
        <div class="workspace">
          <Strip photos={state.photos} shown={photo} catalog={catalog} />
          <Desk key={photo.id} photo={photo} catalog={catalog} state={state} />
        </div>
      ) : (
        <Welcome />
      )}
      <DropTarget />
    </>
  );
}

export function App({ state }: { state: State }): VNode {
  return (
    <div class="page">
      <Masthead state={state} />
      <main>
        <Notices state={state} />
        <Content state={state} />
        <Messages state={state} />
      </main>
    </div>
  );
}
