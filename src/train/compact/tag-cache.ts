import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { writeAtomic } from "../../core/atomic.js";
import type { EngineOptions } from "../../models/engine.js";
import { cacheRoot } from "../../models/hub/files.js";
import { contentHash } from "../../models/tower.js";
import { type ContentWord, contentOf } from "../../text/skeleton.js";

/** Raise this when the tagger changes. */
const FOLDER = "content-words-1";
/** The tagger does several hundred texts a second. */
const WORTH_TELLING = 3000;

/** The nouns and verbs of each English text. They are kept on disk, so a resumed or repeated run does not wait. */
export async function tagAll(
  texts: Iterable<string>,
  { cacheDir, signal, onStatus }: EngineOptions,
): Promise<Map<string, ContentWord[]>> {
  const shards = new Map<string, Map<string, string>>();
  const distinct = new Set(texts);
  if (distinct.size >= WORTH_TELLING) onStatus?.(`Finding the nouns and verbs of ${distinct.size} texts`);
  for (const text of distinct) {
    const hash = contentHash(Buffer.from(text));
    const shard = shards.get(hash.slice(0, 2)) ?? new Map<string, string>();
    shards.set(hash.slice(0, 2), shard.set(hash.slice(2, 18), text));
  }

  const tagged = new Map<string, ContentWord[]>();
  for (const [name, shard] of shards) {
    const path = join(cacheRoot(cacheDir), FOLDER, `${name}.json`);
    const kept: Record<string, ContentWord[]> = await readFile(path, "utf8")
      .then(JSON.parse)
      .catch(() => ({}));
    const known = Object.keys(kept).length;
    for (const [key, text] of shard) {
      kept[key] ??= contentOf(text);
      tagged.set(text, kept[key]);
    }
    if (Object.keys(kept).length > known) await writeAtomic(path, JSON.stringify(kept));
    await setImmediate();
    signal?.throwIfAborted();
  }
  return tagged;
}
