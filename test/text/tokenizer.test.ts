import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { loadTokenizer } from "../../src/text/tokenizer.js";

const folder = await mkdtemp(join(tmpdir(), "cutline-tokenizer-"));
const path = join(folder, "tokenizer.json");
const byteLevel = { type: "ByteLevel", add_prefix_space: false, trim_offsets: true, use_regex: true };
await writeFile(
  path,
  JSON.stringify({
    added_tokens: [{ id: 7, content: "<a>", special: true }],
    normalizer: null,
    pre_tokenizer: byteLevel,
    post_processor: null,
    decoder: byteLevel,
    model: { type: "BPE", vocab: { Ġ: 0, a: 1, Ġa: 2, "<": 3, ">": 4, Ã: 5, "©": 6 }, merges: [["Ġ", "a"]] },
  }),
);
afterAll(() => rm(folder, { recursive: true }));

it("pieces are a token's bytes, and empty for a special token", async () => {
  const { pieces, end } = await loadTokenizer(path, "<a>");
  expect(pieces.map((piece) => [...piece])).toEqual([[32], [97], [32, 97], [60], [62], [0xc3], [0xa9], []]);
  expect(end).toBe(7);
});

it("text that spells a special token is plain text", async () => {
  const { encode } = await loadTokenizer(path, "<a>");
  expect(encode(" aé<a>")).toEqual([2, 5, 6, 3, 1, 4]);
});

it("a tokenizer without the end token is an invalid model", async () => {
  await expect(loadTokenizer(path, "<end>")).rejects.toMatchObject({ code: "invalid_model" });
});
