import type { VNode } from "preact";
import { TokenForm } from "../token-form.js";
import { Comparison } from "./comparison.js";
import { Done } from "./done.js";
import { type Session, useSession } from "./session.js";
import { Welcome } from "./welcome.js";

export function App(): VNode {
  const session = useSession();
  const { shown, failure } = session;
  const locked = failure?.error.code === "unauthorized";
  return (
    <>
      <header class="masthead">
        <h1>
          cutline <span>rating</span>
        </h1>
        {shown && (
          <div class="standing">
            <progress max={shown.total || 1} value={shown.rated} aria-label="Images rated" />
            <p>
              {shown.rated} of {shown.total} rated by <bdi>{shown.rater}</bdi>
            </p>
            <button type="button" class="quiet" onClick={session.leave}>
              Change rater
            </button>
          </div>
        )}
      </header>
      <main>{locked ? <TokenForm key={failure.attempt} onSaved={failure.retry} /> : <Screen session={session} />}</main>
    </>
  );
}

function Screen({ session }: { session: Session }): VNode {
  const { shown, failure, go, save } = session;
  const problem = failure?.error.message;
  if (session.resuming) return <p class="card hint">Loading…</p>;
  if (!shown) return <Welcome problem={problem} onStart={go} />;
  const { rater, task } = shown;
  const onGo = (position?: number): void => go(rater, position);
  if (!task) return <Done rated={shown.rated} problem={problem} onGo={onGo} />;
  const onSave = save.bind(null, rater, task);
  return <Comparison key={task.ticket} shown={shown} task={task} problem={problem} onGo={onGo} onSave={onSave} />;
}
