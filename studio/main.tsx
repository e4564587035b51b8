import { render } from "preact";
import { connect } from "./state/connection.js";
import { startScheduler } from "./state/scheduler.js";
import { startStorage } from "./state/storage.js";
import { getState, subscribe } from "./state/store.js";
import "./styles/page.css";
import "./styles/strip.css";
import "./styles/desk.css";
import "./styles/controls.css";
import "./styles/chips.css";
import { App } from "./views/app.js";

const root = document.getElementById("app") as HTMLElement;
let due = false;

/** Once for all the changes that one event makes. */
function show(): void {
  if (due) return;
  due = true;
  queueMicrotask(() => {
    due = false;
    render(<App state={getState()} />, root);
  });
}

subscribe(show);
show();
startScheduler();
// In this order, so that nothing can be added before the saved work is back.
await startStorage();
await connect();
