import type { VNode } from "preact";

export function Problem({ text }: { text?: string }): VNode | null {
  return text ? (
    <p class="notice error" role="alert">
      {text}
    </p>
  ) : null;
}
