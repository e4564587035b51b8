import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { pendingFloats, serialise } from "../../src/tensor/safetensors.js";
import { readCheckpoint } from "../../src/train/checkpoint.js";

const folder = mkdtempSync(join(tmpdir(), "cutline-"));
afterAll(() => rmSync(folder, { recursive: true }));

const one = (value) => ({ data: Float32Array.of(value), shape: [1] });
const RUN = { identity: { seed: 0 }, step: 2, seconds: 3.5, onceSeconds: 1, losses: [[2, 2.5]], devLosses: [[0, 3]] };

/** Format version 1, spelled out: later releases must go on reading it. */
function saved(changes) {
  const tensors = pendingFloats({ "parameters/w": one(1), "first/w": one(2), "second/w": one(3) });
  const metadata = { format: "cutline-checkpoint", version: "1", run: JSON.stringify(RUN), ...changes };
  const path = join(folder, "checkpoint.safetensors");
  writeFileSync(path, Buffer.concat([...serialise(tensors, metadata)]));
  return path;
}

test("a checkpoint of format version 1 opens whole", () => {
  const moments = { first: { w: one(2) }, second: { w: one(3) } };
  expect(readCheckpoint(saved({}))).toEqual({ ...RUN, parameters: { w: one(1) }, moments });
});

test.each([
  [{ version: "2" }, "needs a newer cutline"],
  [{ format: "pt" }, "not a cutline checkpoint"],
  [{ run: "{}" }, "damaged"],
])("a checkpoint with %j is refused", (changes, cause) => {
  expect(() => readCheckpoint(saved(changes))).toThrow(new RegExp(`checkpoint\\.safetensors.*${cause}`));
});
