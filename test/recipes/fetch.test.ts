import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { deflateSync } from "node:zlib";
import { afterAll, expect, test } from "vitest";
import { pagesOf } from "../../recipes/data/pages.js";
import { Store } from "../../recipes/data/store.js";

const root = mkdtempSync(join(tmpdir(), "cutline-fetch-"));
afterAll(() => rmSync(root, { recursive: true, force: true }));

const repo = "owner/site";
const site = join(root, "host", repo);
const git = (...args: string[]) =>
  execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.com", ...args], { cwd: site })
    .toString()
    .trim();

// The cat and its page are only in the history.
mkdirSync(site, { recursive: true });
git("init", "--quiet");
git("config", "uploadpack.allowFilter", "true");
git("config", "uploadpack.allowAnySHA1InWant", "true");
writeFileSync(join(site, "cat.png"), "a cat\n\0");
writeFileSync(join(site, "dog.png"), "a dog");
writeFileSync(join(site, "cats.md"), "# Our cats\n\nMeet [Tom](tom.md).\n\n![A grey cat](cat.png)\n\nHe sleeps.\n");
git("add", ".");
git("commit", "--quiet", "--no-gpg-sign", "-m", "Add");
const [cat, dog] = ["cat", "dog"].map((name) => ({
  file: `web/${name}.png`,
  repo,
  blob: git("rev-parse", `HEAD:${name}.png`),
}));
git("rm", "--quiet", "cat.png", "cats.md");
git("commit", "--quiet", "--no-gpg-sign", "-m", "Remove");
const commit = git("rev-parse", "HEAD");

const host = pathToFileURL(join(root, "host")).href;
const storeIn = (name: string, options = {}) =>
  new Store({ data: join(root, name), photos: join(root, name, "photos"), host, ...options });

test("only the wanted blob is fetched, and a later run mends its file without the network", async () => {
  const path = join(root, "partial/photos", cat.file);
  const store = storeIn("partial");
  expect(await store.copy([cat])).toEqual([cat]);
  expect(store.repository(repo).tree(commit)).toEqual(new Map([["dog.png", dog.blob]]));
  const held = git(`--git-dir=${root}/partial/cache/owner+site`, "cat-file", "--batch-all-objects", "--batch-check");
  expect(held.match(/\w+(?= blob)/g)).toEqual([cat.blob]);

  writeFileSync(path, "a c");
  expect(await storeIn("partial", { offline: true }).copy([cat])).toEqual([cat]);
  expect(readFileSync(path, "utf8")).toBe("a cat\n\0");
});

test("a removed image gets the title and text of its former page, without its alt text", () => {
  expect(pagesOf(storeIn("pages"), repo, { commit, history: ["."] }, [cat.blob]).get(cat.blob)).toEqual({
    name: "Our cats",
    context: "Our cats Meet Tom. He sleeps.",
  });
});

test("a blob that a local clone lacks or has damaged is reported, and the others are copied", async () => {
  const clones = join(root, "clones");
  git("clone", "--quiet", "--no-hardlinks", "--bare", ".", join(clones, "owner+site"));
  const store = storeIn("local", { clones, offline: true });
  expect(await store.copy([{ ...cat, blob: "1".repeat(40) }, dog])).toEqual([dog]);
  expect(store.problems).toEqual(["owner/site: images missing: 1, such as web/cat.png"]);

  const object = join(clones, "owner+site/objects", cat.blob.slice(0, 2), cat.blob.slice(2));
  rmSync(object);
  writeFileSync(object, deflateSync("blob 5\0a rat"));
  expect(await store.copy([cat])).toEqual([]);
  expect(store.problems[1]).toContain(`blob ${cat.blob} is corrupt`);
});

test("a download is kept only if its checksum is right", async () => {
  const server = createServer((_, response) => response.end("abc")).listen(0, "127.0.0.1");
  await new Promise((resolve) => server.once("listening", resolve));
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/a.zip`;
  const store = storeIn("download");
  try {
    await expect(store.download({ url, md5: "0" })).rejects.toThrow("its MD5 is not 0");
    await store.download({ url, md5: "900150983cd24fb0d6963f7d28e17f72" });
  } finally {
    server.close();
  }
  expect(String(await store.download({ url }))).toBe("abc");
});
