import { render } from "preact";
import { App } from "./app.js";

const root = document.getElementById("rating");
if (root) render(<App />, root);
