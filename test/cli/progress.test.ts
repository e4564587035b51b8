import { expect, test } from "vitest";
import { Progress } from "../../src/cli/progress.js";

function screen(live: boolean): { progress: Progress; written: string[] } {
  const written: string[] = [];
  return {
    progress: new Progress({ columns: 60, write: (text: string): number => written.push(text) }, live),
    written,
  };
}

test("a log gets a plain line for each quarter of a download", () => {
  const { progress, written } = screen(false);
  for (let mb = 0; mb <= 100; mb++) progress.download({ file: "w", received: mb * 1e6, total: 1e8 });
  expect(written).toEqual([0, 25, 50, 75, 100].map((percent) => `Downloading w: ${percent}% of 100 MB\n`));
});

test("a terminal gets a bar that fits its width and is erased before a message", () => {
  const { progress, written } = screen(true);
  progress.download({ file: "model.safetensors", received: 5e7, total: 1e8 });
  progress.note("ready\x1b");
  expect(written).toEqual([
    "\r\x1b[KDownloading [##########----------] 50% of 100 MB model.safe",
    "\r\x1b[K",
    "ready\\u001b\n",
  ]);
});
