import type { VNode } from "preact";
import { Problem } from "../problem.js";
import { askForSamples, takeSample } from "../state/editing.js";
import { samplesOf, statusOf } from "../state/photo.js";
import { Choice } from "./choice.js";
import type { PhotoProps } from "./desk.js";
import { Section } from "./section.js";

export function Alternatives({ photo, catalog }: PhotoProps): VNode {
  const samples = samplesOf(photo, catalog);
  const answer = samples?.answer;
  const writing = samples !== undefined && answer === undefined;
  const ready = !writing && statusOf(photo, catalog) === "done";
  const action = (
    <button
      type="button"
      aria-disabled={!ready}
      onClick={(): void => (ready ? askForSamples(photo, catalog) : undefined)}
    >
      {samples ? "Suggest others" : "Suggest some"}
    </button>
  );
  return (
    <Section name="alternatives" title="Alternatives" hint="Other wordings under the same controls." action={action}>
      {writing && <p class="hint activity">Writing…</p>}
      {typeof answer === "string" && <Problem text={answer} />}
      {typeof answer === "object" && (
        <ul class="choices">
          {answer.map((caption) => (
            <li key={caption.text}>
              <Choice photo={photo} caption={caption} onTake={(): void => takeSample(photo, caption)} />
            </li>
          ))}
        </ul>
      )}
    </Section>
  );
}
