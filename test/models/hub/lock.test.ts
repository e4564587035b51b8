import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { withLock } from "../../../src/models/hub/lock.js";
import { CONTENT, cachedFile, PIN, sending, startHub, temporaryFolder } from "./loopback.js";

const BUILT = new URL("../../../dist/models/hub/files.js", import.meta.url);

/** Starts a process that downloads the pin. `reached` resolves when it reports that many bytes. */
function startDownload(cacheDir: string, bytes: number) {
  const script = `
    import { fetchPinned } from ${JSON.stringify(BUILT)};
    const onProgress = ({ received }) => console.log(received);
    await fetchPinned(${JSON.stringify(PIN)}, { cacheDir: ${JSON.stringify(cacheDir)}, onProgress });`;
  const child = spawn(process.execPath, ["--input-type=module", "-e", script], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  onTestFinished(() => void child.kill());
  const reached = new Promise<void>((resolve) => {
    createInterface(child.stdout).on("line", (line) => Number(line) === bytes && resolve());
  });
  return { child, reached, exit: once(child, "exit").then(([code]) => code) };
}

test("two processes that start at once share one download, and both show its progress", async () => {
  let finish = () => {};
  const hub = await startHub((_, response) => {
    response.write(CONTENT.subarray(0, 5000));
    finish = () => response.end(CONTENT.subarray(5000));
  });
  const cacheDir = await temporaryFolder();
  const both = [startDownload(cacheDir, 5000), startDownload(cacheDir, 5000)];
  await Promise.all(both.map((download) => download.reached));
  finish();
  expect(await Promise.all(both.map((download) => download.exit))).toEqual([0, 0]);
  expect(hub.requests).toHaveLength(1);
  expect((await readFile(cachedFile(cacheDir))).equals(CONTENT)).toBe(true);
});

test.each(["SIGINT", "SIGKILL"] as const)(
  "waiting processes finish the download of one ended by %s",
  async (signal) => {
    const hub = await startHub(sending(5000), sending());
    const cacheDir = await temporaryFolder();
    const first = startDownload(cacheDir, 5000);
    await first.reached;
    const waiting = [startDownload(cacheDir, 5000), startDownload(cacheDir, 5000)];
    await Promise.all(waiting.map((download) => download.reached));
    first.child.kill(signal);
    expect(await Promise.all(waiting.map((download) => download.exit))).toEqual([0, 0]);
    expect(hub.ranges()[1]).toBe("bytes=5000-");
    expect((await readFile(cachedFile(cacheDir))).equals(CONTENT)).toBe(true);
  },
);

test("callers in one process take turns, and each gets its own result", async () => {
  const path = join(await temporaryFolder(), "new", "result");
  let counter = 0;
  const increment = async () => {
    const next = counter + 1;
    await sleep(20);
    counter = next;
    return next;
  };
  const results = await Promise.all([1, 2, 3].map(() => withLock(path, increment)));
  expect(results.sort()).toEqual([1, 2, 3]);
});

test("work that throws passes on its error and frees the lock", async () => {
  const path = join(await temporaryFolder(), "result");
  await expect(withLock(path, () => Promise.reject(new Error("failed")))).rejects.toThrow("failed");
  expect(await withLock(path, () => "free")).toBe("free");
});

test("a caller can stop waiting for the lock", async () => {
  const path = join(await temporaryFolder(), "result");
  const waiter = () => withLock(path, () => "entered", AbortSignal.timeout(50));
  await expect(withLock(path, waiter)).rejects.toMatchObject({ name: "TimeoutError" });
});
