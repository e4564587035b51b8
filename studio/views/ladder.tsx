import type { VNode } from "preact";
import { clearLadder, setLadderRunning, takeRung } from "../state/editing.js";
import { levelsOf } from "../state/levels.js";
import { ladderOf } from "../state/photo.js";
import { Choice } from "./choice.js";
import type { PhotoProps } from "./desk.js";
import { Section } from "./section.js";

export function Ladder({ photo, catalog }: PhotoProps): VNode {
  const { running = false, rungs = [] } = ladderOf(photo, catalog) ?? {};
  const levels = levelsOf(photo.controls, catalog);
  const complete = rungs.length >= levels.length;
  const start = rungs.length === 0 ? "Write the ladder" : complete ? "Clear" : "Continue";
  const action = (
    <button
      type="button"
      onClick={(): void => (complete ? clearLadder(photo) : setLadderRunning(photo, catalog, !running))}
    >
      {running ? "Stop" : start}
    </button>
  );

  function rungOf(words: string, at: number): VNode {
    const rung = rungs[at];
    if (rung === undefined) return <p class="hint activity">Writing…</p>;
    if (typeof rung === "string") return <p class="hint">{rung}</p>;
    return <Choice photo={photo} caption={rung} onTake={(): void => takeRung(photo, catalog, words, rung)} />;
  }

  const shown = levels.slice(0, rungs.length + Number(running));
  return (
    <Section name="ladder" title="Ladder" hint={`This image at each of ${levels.length} lengths.`} action={action}>
      {shown.length > 0 && (
        <ol class="choices">
          {shown.map((words, at) => (
            <li key={words}>
              <span class="level">
                <b>Level {at + 1}</b> {words.replace("-", "–")}
              </span>
              {rungOf(words, at)}
            </li>
          ))}
        </ol>
      )}
    </Section>
  );
}
