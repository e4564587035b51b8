import type { RefObject } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

/** Starts a new screen at its top, with the focus on this element, so that a screen reader says where it is. */
export function useFirstFocus<T extends HTMLElement>(): RefObject<T | null> {
  const element = useRef<T>(null);
  useLayoutEffect(() => {
    element.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, []);
  return element;
}
