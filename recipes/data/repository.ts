import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";

/** How many blobs are asked for at once. A stop loses one request at most. */
const BATCH = 500;

/** A file's new and old blob in a commit. Either is all zeros where the file is added or removed. */
export interface Change {
  readonly commit: string;
  readonly path: string;
  readonly before: string;
  readonly after: string;
}

export function blobId(bytes: Uint8Array): string {
  return createHash("sha1").update(`blob ${bytes.length}\0`).update(bytes).digest("hex");
}

/** The git directory of a clone in `folder`, bare or not, or one level below it. */
export function gitDirIn(folder: string): string | undefined {
  return ["", ".git", "repo", "repo/.git"].map((below) => join(folder, below)).find(isGitDir);
}

function isGitDir(folder: string): boolean {
  return existsSync(join(folder, "HEAD")) && existsSync(join(folder, "objects"));
}

/** Reads a git repository. With a `url`, it is a partial clone that fetches only what is read. Without, it is never changed. */
export class Repository {
  readonly name: string;
  readonly #dir: string;
  readonly #url?: string;

  constructor(name: string, dir: string, url?: string) {
    [this.name, this.#dir, this.#url] = [name, dir, url];
    if (url && !isGitDir(dir)) this.#git(["init", "--quiet", "--bare", dir]);
    if (url) this.#git(["config", "remote.origin.url", url]);
  }

  /** Each blob's id and bytes, which are checked against the id. A blob that a clone lacks has no bytes. */
  *blobs(ids: Iterable<string>): Generator<[string, Buffer | undefined]> {
    const [wanted, held] = [[...new Set(ids)], this.#url ? this.#objects() : undefined];
    for (let from = 0; from < wanted.length; from += BATCH) {
      const batch = wanted.slice(from, from + BATCH);
      this.#fetch(batch.filter((id) => held && !held.has(id)));
      const output = this.#git(["cat-file", "--batch"], batch);
      let at = 0;
      for (const id of batch) {
        const start = output.indexOf("\n", at) + 1;
        const [, type, size = "-1"] = output.toString("latin1", at, start - 1).split(" ");
        const bytes = type === "blob" ? output.subarray(start, start + Number(size)) : undefined;
        if (bytes && blobId(bytes) !== id) throw new Error(`${this.name}: blob ${id} is corrupt in ${this.#dir}`);
        at = start + Number(size) + 1;
        yield [id, bytes];
      }
    }
  }

  /** The bytes of blobs that must all be there, by id. */
  read(ids: Iterable<string>): Map<string, Buffer> {
    const found = new Map<string, Buffer>();
    for (const [id, bytes] of this.blobs(ids)) {
      if (!bytes) throw new Error(`${this.name}: ${this.#dir} lacks blob ${id}`);
      found.set(id, bytes);
    }
    return found;
  }

  /** Every file's blob, by its path. `history` also fetches the commits before this one, for `changes`. */
  tree(commit: string, history = false): Map<string, string> {
    const ref = `refs/${history ? "histories" : "trees"}/${commit}`;
    if (this.#url && this.#git(["for-each-ref", ref]).length === 0)
      this.#fetch([`${commit}:${ref}`], history ? [] : ["--depth=1"]);
    const entries = this.#git(["ls-tree", "-rz", commit]).toString();
    return new Map([...entries.matchAll(/ blob (\w+)\t([^\0]+)\0/g)].map(([, blob, path]) => [path, blob]));
  }

  /** What this commit and those before it changed under some folders, newest first. */
  changes(commit: string, folders: readonly string[]): Change[] {
    const flags = ["--raw", "-z", "--no-abbrev", "--no-renames", "--full-history", "--format=%x01%H"];
    const log = this.#git(["log", ...flags, commit, "--", ...folders]).toString();
    return log.split("\x01").flatMap((entry) =>
      [...entry.matchAll(/:\d+ \d+ (\w+) (\w+) \w\0([^\0]+)\0/g)].map(([, before, after, path]) => ({
        commit: entry.slice(0, 40),
        path,
        before,
        after,
      })),
    );
  }

  /** Asking git for one object of a partial clone would fetch it alone, so this lists them all. */
  #objects(): Set<string> {
    const list = this.#git(["cat-file", "--batch-all-objects", "--unordered", "--batch-check=%(objectname)"]);
    return new Set(list.toString().split("\n"));
  }

  #fetch(wanted: readonly string[], flags: readonly string[] = []): void {
    if (wanted.length === 0) return;
    const fetch = ["fetch", "--quiet", "--no-tags", "--no-auto-gc", "--no-write-fetch-head", "--filter=blob:none"];
    this.#git(["-c", "fetch.negotiationAlgorithm=noop", ...fetch, ...flags, "--stdin", "origin"], wanted);
  }

  #git(command: readonly string[], lines: readonly string[] = []): Buffer {
    const offline = this.#url ? [] : ["-c", "protocol.allow=never"];
    const { error, status, stdout, stderr } = spawnSync("git", [`--git-dir=${this.#dir}`, ...offline, ...command], {
      input: lines.map((line) => `${line}\n`).join(""),
      // GitHub answers for a deleted repository by asking for a password.
      env: { ...process.env, GIT_TERMINAL_PROMPT: "0" },
      maxBuffer: 2 ** 31,
    });
    if (status !== 0) throw new Error(`${this.name}: git failed: ${stderr?.toString().trim() || error?.message}`);
    return stdout;
  }
}
