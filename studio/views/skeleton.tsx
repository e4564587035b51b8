import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { modelOf, refusal } from "../state/controls.js";
import { setControls } from "../state/editing.js";
import type { ChipList } from "./chip.js";
import type { PhotoProps } from "./desk.js";
import { focusSoon } from "./focus.js";
import { PhraseInput } from "./phrase-input.js";
import { Section } from "./section.js";
import { moveChip, SkeletonChips } from "./skeleton-chips.js";

function Movers({ chips, at }: { chips: ChipList; at: number }): VNode {
  const mover = (label: string, to: number): VNode => (
    <button type="button" aria-disabled={chips.list[to] === undefined} onClick={(): void => moveChip(chips, at, to)}>
      {label}
    </button>
  );
  return (
    <div class="actions movers">
      {mover("Move earlier", at - 1)}
      {mover("Move later", at + 1)}
    </div>
  );
}

/** The plan that the caption is written from. */
export function Skeleton({ photo, catalog }: PhotoProps): VNode {
  const { controls, result } = photo;
  const [picked, setPicked] = useState<string>();
  const model = modelOf(controls, catalog);
  const refused = refusal(model, "skeleton");
  if (refused) return <Section name="skeleton" title="Skeleton" hint={refused} />;

  const list = controls.skeleton ?? [...new Set(result?.caption.skeleton)];
  const chips: ChipList = { id: "skeleton", list, onChange: (skeleton): void => setControls(photo, { skeleton }) };
  const at = list.indexOf(picked ?? "");
  const source = refusal(model, "predictSkeleton") ? "The caption's nouns and verbs" : "The model's plan";
  const own =
    list.length > 0 ? "Your plan, in English. It guides the model." : "With no plan, the model writes freely.";
  function reset(): void {
    setControls(photo, { skeleton: undefined });
    focusSoon("#skeleton-title");
  }
  const back = controls.skeleton && (
    <button type="button" class="quiet" onClick={reset}>
      Back to the prediction
    </button>
  );
  const hint = controls.skeleton ? own : `${source}. Remove, add or drag words, and the caption follows.`;
  return (
    <Section name="skeleton" title="Skeleton" hint={hint} action={back}>
      <p id="skeleton-keys" hidden>
        The left and right arrow keys move this word, and Delete removes it. Press it to get buttons that move it.
      </p>
      <div class="chip-row">
        {list.length > 0 && <SkeletonChips chips={chips} picked={picked} onPick={setPicked} />}
        <PhraseInput
          {...chips}
          id="skeleton-input"
          action="Add a word to the skeleton"
          placeholder="Add a word"
          most={catalog.limits.skeleton}
          mostChars={catalog.limits.phraseChars}
        />
      </div>
      {at >= 0 && <Movers chips={chips} at={at} />}
    </Section>
  );
}
