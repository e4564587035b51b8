import type { VNode } from "preact";
import { Problem } from "../problem.js";
import { useFirstFocus } from "./focus.js";
import { useShortcuts } from "./shortcuts.js";

interface Props {
  rated: number;
  problem?: string;
  onGo(position: number): void;
}

export function Done({ rated, problem, onGo }: Props): VNode {
  const heading = useFirstFocus<HTMLHeadingElement>();
  const back = (): void => onGo(Math.max(1, rated));
  useShortcuts({ b: back });
  return (
    <section class="card">
      <h2 ref={heading} tabIndex={-1}>
        All done. Thank you.
      </h2>
      <p>No images are left for you. Your ratings are saved, and you can close this page.</p>
      <Problem text={problem} />
      {rated > 0 && (
        <button type="button" onClick={back} aria-keyshortcuts="B">
          Go back and correct
        </button>
      )}
    </section>
  );
}
