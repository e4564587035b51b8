/** For when the focused element is about to go or move. It waits for the render that a change of state has queued. */
export function focusSoon(selector: string): void {
  queueMicrotask(() => document.querySelector<HTMLElement>(selector)?.focus());
}

/** The selected image in the strip or, with no images, the button that adds some. */
export function focusHome(): void {
  focusSoon(".strip [aria-current='true'], .welcome button");
}
