import { mkdtempSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { mul } from "../../src/tensor/arithmetic.js";
import { compile } from "../../src/tensor/runtime.js";
import { pendingFloats, readSafetensors, Safetensors, serialise } from "../../src/tensor/safetensors.js";
import { input, stored } from "../../src/tensor/tensor.js";
import { openWeightsFile, storedTensors, writeWeightsFile } from "../../src/tensor/weights-file.js";

const folder = mkdtempSync(join(tmpdir(), "cutline-São-"));
afterAll(() => rmSync(folder, { recursive: true }));

function save(bytes) {
  const path = join(folder, "file.safetensors");
  writeFileSync(path, bytes);
  return path;
}

function handMade(header, ...data) {
  const length = Buffer.alloc(8);
  length.writeUInt32LE(header.length);
  return Buffer.concat([length, Buffer.from(header), Buffer.from(data)]);
}

test("bfloat16 is read as float32", () => {
  const path = save(handMade('{"a":{"dtype":"BF16","shape":[2],"data_offsets":[0,4]}}', 0x80, 0x3f, 0x20, 0xc0));
  expect([...readSafetensors(path).tensors.a.data]).toEqual([1, -2.5]);
});

test("bfloat16 is written rounded to the nearest, with its metadata", () => {
  const a = { data: Float32Array.of(1.005, 1.003, -300.9), shape: [3, 1] };
  const { tensors, metadata } = readSafetensors(
    save(Buffer.concat([...serialise(pendingFloats({ a }, "BF16"), { note: "é" })])),
  );
  expect(tensors.a).toEqual({ data: Float32Array.of(1.0078125, 1, -300), shape: [3, 1] });
  expect(metadata).toEqual({ note: "é" });
});

test("a file that omits its first tensors gives the others, and is checked for length", () => {
  const header = JSON.stringify({
    a: { dtype: "BF16", shape: [3], data_offsets: [0, 6] },
    b: { dtype: "BF16", shape: [2], data_offsets: [6, 10] },
  });
  const file = new Safetensors(save(handMade(header, 0x80, 0x3f, 0x20, 0xc0)), 6);
  expect([...file.read("b").data]).toEqual([1, -2.5]);
  expect(() => file.read("a")).toThrow(/no tensor a/);
  file.close();
  expect(() => new Safetensors(save(handMade(header, 0x80, 0x3f)), 6)).toThrow(/cut short/);
});

test.each([
  ["cut short", Buffer.alloc(0)],
  ["not a safetensors file", Buffer.from("version https://git-lfs")],
  ["not JSON", handMade("{oops")],
  ["described wrongly", handMade('{"a":{"dtype":"F32","shape":[2],"data_offsets":[0,4]}}', 0, 0, 0, 0)],
  ["described wrongly", handMade('{"a":null}')],
  ["cut short", handMade('{"a":{"dtype":"F32","shape":[2],"data_offsets":[0,8]}}', 0, 0, 0, 0)],
])("a bad file is named, with the cause: %s", (cause, bytes) => {
  expect(() => readSafetensors(save(bytes))).toThrow(new RegExp(`file\\.safetensors.*${cause}`));
});

test("stored tensors are made once, and a weights file that was cut short is not used", async () => {
  let made = 0;
  const w = stored("w", [2], "float32", () => {
    made++;
    return Float32Array.of(2, 3);
  });
  const outputs = { y: mul(input("x", [2]), w) };
  const path = join(folder, "weights.safetensors");
  await writeWeightsFile(path, storedTensors(outputs));
  const program = await compile(outputs, { weights: openWeightsFile(path) });
  expect([...(await program.run({ x: { data: Float32Array.of(5, 7), shape: [2] } })).y.data]).toEqual([10, 21]);
  await program.close();
  expect(made).toBe(1);
  truncateSync(path, 100);
  expect(openWeightsFile(path)).toBeUndefined();
});
