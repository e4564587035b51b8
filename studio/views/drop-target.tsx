import type { VNode } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { takeFiles } from "./take-files.js";

/** Takes files that are dropped or pasted anywhere on the page. */
export function DropTarget(): VNode | null {
  // Each element that the pointer crosses has its own enter and leave.
  const [depth, setDepth] = useState(0);
  useLayoutEffect(() => {
    const listening = new AbortController();
    const { signal } = listening;
    const onFiles = (type: "dragenter" | "dragleave" | "dragover" | "drop", act?: (files: File[]) => void): void => {
      const listener = (event: DragEvent): void => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        event.preventDefault();
        act?.([...event.dataTransfer.files]);
      };
      addEventListener(type, listener, { signal });
    };
    onFiles("dragenter", () => setDepth((now) => now + 1));
    onFiles("dragleave", () => setDepth((now) => Math.max(0, now - 1)));
    onFiles("dragover");
    onFiles("drop", (files) => {
      setDepth(0);
      void takeFiles(files);
    });
    document.addEventListener("paste", paste, { signal });
    return (): void => listening.abort();
  }, []);
  return depth > 0 ? <p class="drop-veil">Drop to add</p> : null;
}

function paste(event: ClipboardEvent): void {
  const { clipboardData, target } = event;
  if (!clipboardData?.files.length) return;
  // Office programs copy a picture of the text along with it.
  const typing = target instanceof HTMLInputElement || target instanceof HTMLTextAreaElement;
  if (typing && clipboardData.types.includes("text/plain")) return;
  event.preventDefault();
  void takeFiles([...clipboardData.files]);
}
