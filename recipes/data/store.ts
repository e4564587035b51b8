import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { gzipSync } from "node:zlib";
import { unzipSync } from "fflate";
import { fetch } from "undici";
import { writeAtomic } from "../../src/core/atomic.js";
import { messageOf } from "../../src/core/errors.js";
import { proxyAgent } from "../../src/models/hub/client.js";
import { groupBy } from "../coco.js";
import { blobId, gitDirIn, Repository } from "./repository.js";

export interface Options {
  readonly data: string;
  readonly photos: string;
  /** A folder of clones, each named `owner+name`. */
  readonly clones?: string;
  readonly offline?: boolean;
  /** What comes before `owner/name` in a repository's address. */
  readonly host?: string;
}

export interface Blob {
  readonly repo: string;
  readonly blob: string;
}

/** An image in a repository, and its place in `PHOTOS`. */
export interface Copy extends Blob {
  readonly file: string;
}

export interface Download {
  readonly url: string;
  readonly md5?: string;
}

/** Where the data comes from and goes to. What is fetched stays in `DATA/cache`, so a second run goes on from there. */
export class Store {
  /** What could not be fetched. The run goes on without it, and fails at its end. */
  readonly problems: string[] = [];
  readonly options: Options;
  readonly #results = new Map<unknown, unknown>();

  constructor(options: Options) {
    this.options = options;
  }

  /** The result of a function that several steps need. */
  once<T>(make: (store: Store) => T): T {
    if (!this.#results.has(make)) this.#results.set(make, make(this));
    return this.#results.get(make) as T;
  }

  /** Runs one of several independent parts, so that a lost source does not stop the others. */
  async attempt<T>(part: () => T | Promise<T>): Promise<T | undefined> {
    try {
      return await part();
    } catch (error) {
      this.problems.push(messageOf(error));
      return undefined;
    }
  }

  repository(name: string): Repository {
    const { data, clones, offline, host = "https://github.com" } = this.options;
    const folder = name.replace("/", "+");
    const cached = join(data, "cache", folder);
    const local = (clones && gitDirIn(join(clones, folder))) || (offline && gitDirIn(cached));
    if (local) return new Repository(name, local);
    if (offline) throw new Error(`${name}: there is no clone named ${folder}, and --offline forbids fetching it`);
    return new Repository(name, cached, `${host}/${name}`);
  }

  blob({ repo, blob }: Blob): Buffer {
    return this.repository(repo).read([blob]).get(blob) as Buffer;
  }

  /** A publisher's file. One that is already in `DATA/cache` is used as it is. */
  async download({ url, md5 }: Download): Promise<Buffer> {
    const path = join(this.options.data, "cache", basename(url));
    if (existsSync(path)) return readFileSync(path);
    const dispatcher = proxyAgent();
    let bytes: Buffer;
    try {
      if (this.options.offline) throw new Error("--offline forbids it");
      // Without this, a server may send a .gz file as its unpacked text.
      const response = await fetch(url, { dispatcher, headers: { "accept-encoding": "identity" } });
      if (!response.ok) throw new Error(`the server answered ${response.status}`);
      if (response.headers.get("content-type")?.startsWith("text/html")) throw new Error("the server sent a web page");
      bytes = Buffer.from(await response.arrayBuffer());
      if (md5 && createHash("md5").update(bytes).digest("hex") !== md5) throw new Error(`its MD5 is not ${md5}`);
    } catch (error) {
      const cause = messageOf((error as Error).cause ?? error);
      throw new Error(`Cannot download ${url}: ${cause}. You can save a copy as ${path}`);
    } finally {
      await dispatcher.destroy();
    }
    await writeAtomic(path, bytes);
    return bytes;
  }

  /** A JSON file in a publisher's zip archive. */
  async zippedJson<T>(archive: Download, name: string): Promise<T> {
    const bytes = await this.download(archive);
    try {
      const [member] = Object.values(unzipSync(bytes, { filter: (file) => basename(file.name) === name }));
      if (!member) throw new Error("it is not there");
      return JSON.parse(new TextDecoder().decode(member));
    } catch (error) {
      const path = join(this.options.data, "cache", basename(archive.url));
      throw new Error(`Cannot read ${name} in ${path}: ${messageOf(error)}. Delete the archive to fetch it again`);
    }
  }

  /** Puts images in `PHOTOS`, and gives those that are then there. A file with the right id is not fetched again. */
  async copy<T extends Copy>(copies: readonly T[]): Promise<T[]> {
    const pathOf = ({ file }: Copy): string => join(this.options.photos, file);
    const isThere = (copy: Copy): boolean =>
      existsSync(pathOf(copy)) && blobId(readFileSync(pathOf(copy))) === copy.blob;
    const lacking = new Set(copies.filter((copy) => !isThere(copy)));
    const kept = copies.length - lacking.size;
    let replaced = 0;
    for (const [repo, wanted] of groupBy([...lacking], (copy) => copy.repo)) {
      const byBlob = groupBy(wanted, (copy) => copy.blob);
      await this.attempt(async () => {
        for (const [id, bytes] of this.repository(repo).blobs(byBlob.keys())) {
          if (!bytes) continue;
          for (const copy of byBlob.get(id) ?? []) {
            if (existsSync(pathOf(copy))) replaced++;
            await writeAtomic(pathOf(copy), bytes);
            lacking.delete(copy);
          }
        }
      });
      const lost = wanted.filter((copy) => lacking.has(copy));
      if (lost.length > 0) this.problems.push(`${repo}: images missing: ${lost.length}, such as ${lost[0].file}`);
    }
    const written = copies.length - kept - lacking.size;
    console.log(`  images: ${written} written (${replaced} over other bytes), ${kept} kept, ${lacking.size} missing`);
    return copies.filter((copy) => !lacking.has(copy));
  }

  /** Writes a file of `DATA`, gzipped if its name says so. */
  async write(name: string, text: string): Promise<void> {
    await writeAtomic(join(this.options.data, name), name.endsWith(".gz") ? gzipSync(text) : text);
    console.log(`  ${name}`);
  }

  /** Writes a table without quoting, as `readTable` reads it. */
  writeTable<Row>(name: string, columns: readonly (keyof Row & string)[], rows: readonly Row[]): Promise<void> {
    const cells = rows.map((row) => columns.map((column) => String(row[column]).replace(/\s+/g, " ").trim()));
    return this.write(name, [columns, ...cells].map((line) => `${line.join("\t")}\n`).join(""));
  }
}

export function linesOf(bytes: Buffer): string[] {
  return bytes
    .toString()
    .replace(/\r?\n$/, "")
    .split(/\r?\n/);
}
