import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import sharp from "sharp";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { cutline, start } from "../../cli/spawn.js";
import { describeWithRedis, ownRedis, until } from "./queue-rig.js";

const MODEL = ["--model", "compact"];
const root = mkdtempSync(join(tmpdir(), "cutline-queue-"));
const photos = join(root, "photos");
const INPUTS = 18;

beforeAll(async () => {
  vi.stubEnv("CUTLINE_QUEUE", undefined);
  mkdirSync(photos);
  for (const name of ["astronaut", "cat", "coffee", "rocket"]) {
    for (const turn of [0, 90, 180, 270]) {
      await sharp(`samples/${name}.jpg`)
        .resize(160)
        .rotate(turn)
        .toFile(join(photos, `${name} ${turn}.jpg`));
    }
  }
  const cat = readFileSync(join(photos, "cat 0.jpg"));
  writeFileSync(join(photos, "cat twin.jpg"), cat);
  writeFileSync(join(photos, "cut short é.jpg"), cat.subarray(0, 300));
});
afterAll(() => rmSync(root, { recursive: true }));

/** Starts a command that the test may leave running. */
function running(...args: string[]) {
  const { child, ended } = start(...args);
  onTestFinished(() => void child.kill("SIGKILL"));
  let stderr = "";
  child.stderr.on("data", (text) => {
    stderr += text;
  });
  const kill = (signal: NodeJS.Signals) => child.kill(signal) && ended;
  return { child, ended, kill, says: (text: string) => until(() => stderr.includes(text)) };
}

describeWithRedis("cutline caption --queue", () => {
  test("writes what a local run does, though a worker, the submitter and Redis are each killed mid-run", async () => {
    const redis = await ownRedis();
    const [localFile, queuedFile] = ["local.jsonl", "queued.jsonl"].map((name) => join(root, name));
    const request = ["caption", photos, ...MODEL, "--words", "8"];
    const local = await cutline(...request, "--threads", "1", "--out", localFile);
    const submit = () => running(...request, "--queue", redis.url, "--out", queuedFile);
    const hire = () => running("worker", "--queue", redis.url, "--threads", "1", "--takeover", "2");
    const written = () => (existsSync(queuedFile) ? readFileSync(queuedFile, "utf8").split("\n").length - 1 : 0);
    const active = async () => (await redis.jobs("active")).length;

    const first = submit();
    await first.says("Waiting for a worker");
    const doomed = hire();
    await until(active);
    await doomed.kill("SIGKILL");
    expect(await active()).toBeGreaterThan(0);

    // While the dead worker's locks last, the next could do every other job before the first line is written.
    await until(async () => (await redis.client.keys("cutline:*:lock")).length === 0);
    const worker = hire();
    await until(written);
    // The worker is frozen at each blow, so that the run cannot finish before it lands.
    worker.child.kill("SIGSTOP");
    await first.kill("SIGKILL");
    expect(written()).toBeLessThan(INPUTS);
    expect(await redis.count("image")).toBeGreaterThan(0);

    const second = submit();
    await until(async () => ((await redis.client.pubsub("CHANNELS")) as string[]).length > 0);
    expect(await redis.count("image")).toBeGreaterThan(0);
    await redis.kill();
    await second.says("Lost Redis");
    await redis.revive();
    worker.child.kill("SIGCONT");

    const queued = await second.ended;
    expect(readFileSync(queuedFile, "utf8")).toBe(readFileSync(localFile, "utf8"));
    expect([written(), local.code, queued.code]).toEqual([INPUTS, 1, 1]);
    expect(readFileSync(queuedFile, "utf8")).toContain(`Cannot read ${join(photos, "cut short é.jpg")}: `);
    expect(await worker.kill("SIGTERM")).toMatchObject({ code: 0, stdout: "" });
  });

  test("ends at Ctrl-C while it waits for Redis, and so does a worker, which does not start without Redis", async () => {
    const redis = await ownRedis();
    const submitter = running("caption", photos, ...MODEL, "--precision", "float32", "--queue", redis.url);
    const worker = running("worker", "--queue", redis.url);
    await submitter.says("No worker can serve compact: its --precision is int8, not float32");
    // Jobs go by their weights, so small takes those of the earlier default, and default those of large.
    await worker.says("Serving default, small, compact");
    await redis.kill();
    await Promise.all([submitter.says("Lost Redis"), worker.says("Lost Redis")]);
    const ended = await Promise.all([submitter.kill("SIGINT"), worker.kill("SIGINT")]);
    expect(ended).toMatchObject([{ code: 130 }, { code: 0 }]);
    const stderr = `error: Cannot use Redis at ${redis.url}: nothing is listening there\n`;
    expect(await cutline("worker", "--queue", redis.url)).toEqual({ code: 1, stdout: "", stderr });
  });
});

test("a worker has no address of its own, and takes one from CUTLINE_QUEUE", async () => {
  expect(await cutline("worker")).toMatchObject({ code: 2, stderr: expect.stringContaining("--queue <url>") });
  vi.stubEnv("CUTLINE_QUEUE", "hunter2@nowhere");
  const { code, stderr } = await cutline("worker");
  expect([code, stderr]).toEqual([2, expect.stringMatching(/^error: Expected redis:.*something else\n$/)]);
  expect(stderr).not.toContain("hunter2");
});

test("BullMQ and Redis's client are loaded only with --queue", () => {
  const probe = join(root, "probe.cjs");
  const loaded = "Object.keys(require.cache).some((path) => /bullmq|ioredis/.test(path))";
  writeFileSync(probe, `process.on("exit", () => console.log("loaded:", ${loaded}));`);
  const stdout = (...args: string[]) =>
    spawnSync(process.execPath, ["--require", probe, "dist/cli/main.js", ...args]).stdout.toString();
  expect(stdout("caption", join(photos, "cat 0.jpg"), ...MODEL)).toMatch(/\w.*\nloaded: false\n$/);
  expect(stdout("worker", "--queue", "no address")).toBe("loaded: true\n");
});
