import { useLayoutEffect } from "preact/hooks";

/** The key's own letter or digit. On layouts that give neither, such as Hindi's, that of its place on a US keyboard. */
function nameOf({ key, code }: KeyboardEvent): string {
  return (/^([a-z\d]|Enter)$/i.test(key) ? key : code.replace(/^(Key|Digit)/, "")).toLowerCase();
}

/** Runs an action at a key, by its name in lower case. */
export function useShortcuts(actions: Record<string, () => void>): void {
  useLayoutEffect(() => {
    function onKey(event: KeyboardEvent): void {
      const name = nameOf(event);
      if (event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(actions, name)) return;
      if (name === "enter" && event.target instanceof HTMLButtonElement) return;
      event.preventDefault();
      if (!event.repeat) actions[name]();
    }
    addEventListener("keydown", onKey);
    return (): void => removeEventListener("keydown", onKey);
  });
}
