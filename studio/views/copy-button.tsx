import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { announce, showToast } from "../state/store.js";

const SHOWN_MS = 2000;

/** A page served over plain HTTP to another machine has no `navigator.clipboard`. */
function copyByCommand(text: string): boolean {
  const fill = (event: ClipboardEvent): void => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", fill);
  const copied = document.execCommand("copy");
  document.removeEventListener("copy", fill);
  return copied;
}

export function CopyButton({ text }: { text?: string }): VNode {
  const [copied, setCopied] = useState(false);
  async function copy(value: string): Promise<void> {
    try {
      await navigator.clipboard.writeText(value);
    } catch {
      if (!copyByCommand(value)) return showToast("The browser refused to copy. Select the caption and copy it.");
    }
    announce("Copied.");
    setCopied(true);
    setTimeout(() => setCopied(false), SHOWN_MS);
  }
  return (
    <button type="button" class="copy" disabled={!text} onClick={(): Promise<void> => copy(text ?? "")}>
      {copied ? "Copied" : "Copy"}
    </button>
  );
}
