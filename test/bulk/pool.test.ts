import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { laneThreads, openModel } from "../../dist/bulk/pool.js";
import { Captioner } from "../../dist/index.js";
import { cutline } from "../cli/spawn.js";

const PHOTOS = ["cat", "coffee", "rocket"].map((name) => `samples/${name}.jpg`);
const lanePids = () =>
  execFileSync("pgrep", ["-P", String(process.pid), "-f", "lane/process"], { encoding: "utf8" }).match(/\d+/g);

test("lanes use every thread, however little memory or work there is", () => {
  const sizes = [fc.integer({ min: 1, max: 256 }), fc.nat(512), fc.nat(2000)] as const;
  const property = fc.property(...sizes, (threads, gigabytes, requests) => {
    const lanes = laneThreads(threads, gigabytes * 1e9, requests);
    expect(lanes.reduce((a, b) => a + b)).toBe(threads);
    expect(Math.min(...lanes)).toBeGreaterThanOrEqual(Math.max(1, Math.max(...lanes) - 1));
    expect(lanes.length).toBeLessThanOrEqual(Math.max(1, gigabytes));
  });
  fc.assert(property, { seed: 1 });
  expect(laneThreads(64, 256e9, Infinity)).toEqual(Array(64).fill(1));
});

test("a pool gives a Captioner's captions and errors, even when a lane is killed under it", async () => {
  const calls = PHOTOS.flatMap((photo) => [{}, { words: 7 }, { mention: "red" }].map((controls) => [photo, controls]));
  calls.push(["package.json", {}]);
  const all = (model) =>
    Promise.all(calls.map((call) => model.caption(...call).catch(({ code, message }) => ({ code, message }))));
  const [pool, captioner] = [await openModel({ model: "compact", threads: 2 }), await Captioner.load("compact")];
  try {
    const pooled = all(pool);
    const [victim] = lanePids();
    process.kill(Number(victim), "SIGKILL");
    expect(await pooled).toEqual(await all(captioner));
    expect((await pooled).at(-1)).toMatchObject({ code: "unsupported_image" });
    expect(lanePids()).not.toContain(victim);
  } finally {
    await Promise.all([pool.close(), captioner.close()]);
  }
  expect(lanePids).toThrow();
});

test.each([
  ["caption", "samples/cat.jpg"],
  ["train", "samples", "--out", "never-made"],
])("%s refuses a device that this system lacks, and says what it needs", async (...command) => {
  const device = process.platform === "win32" ? "coreml" : "dml";
  const { code, stderr } = await cutline(...command, "--device", device);
  expect(stderr).toContain(`The device ${device} is not available. It needs`);
  expect(code).toBe(2);
});
