import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { Captioner } from "../../../dist/index.js";
import { REDIS_SERVER, RedisServer } from "../../apps/queue/redis.js";
import { startServer } from "../../apps/serve/start.js";
import { cutline, jsonLines, start } from "../../cli/spawn.js";
import { fail, mockEndpoint } from "./mock.js";

const KEY = "sk-not-a-real-key";
const GOOD = "A tabby named Biscuit waits by the door.";
const folder = mkdtempSync(join(tmpdir(), "cutline-endpoint-"));
const at = (name: string) => join(folder, name);
mkdirSync(at("photos"));
for (const name of ["cat.jpg", "rocket.jpg"]) cpSync(`test/fixtures/release/photos/${name}`, at(`photos/${name}`));
const CAT = at("photos/cat.jpg");
vi.stubEnv("CUTLINE_API_KEY", KEY);

afterAll(() => {
  vi.unstubAllEnvs();
  rmSync(folder, { recursive: true });
});

test("a run that loses its key stops with one message and goes on elsewhere", async () => {
  const caption = (flags: string[]) =>
    cutline("caption", at("photos"), ...flags, "--concurrency", "1", "--out", at("taught/rows.jsonl"));
  const stopped = await caption((await mockEndpoint([GOOD, fail(401, `Bad key ${KEY}`)])).flags);
  expect(stopped.code).toBe(1);
  expect(stopped.stderr.match(/^error: .*/gm)).toEqual([expect.stringContaining("refuses the key")]);

  const moved = await mockEndpoint(["A white rocket waits on its pad."]);
  expect(await caption(moved.flags)).toMatchObject({ code: 0 });
  expect(moved.asked).toHaveLength(1);
  const written = readdirSync(at("taught")).map((name) => readFileSync(at(`taught/${name}`), "utf8"));
  expect(written.join() + stopped.stderr).not.toContain(KEY);
});

test("a folder that an endpoint has captioned teaches a local model", async () => {
  cpSync(at("photos"), at("examples"), { recursive: true });
  const { flags } = await mockEndpoint([GOOD, "A white rocket waits on its pad."]);
  expect(await cutline("caption", at("examples"), ...flags, "--concurrency", "1", "--sidecar")).toMatchObject({
    code: 0,
  });
  const tiny = "--family compact --size tiny --batch 2 --epochs 30 --threads 1".split(" ");
  expect(await cutline("train", at("examples"), ...tiny, "--out", at("student"))).toMatchObject({ code: 0 });
  const student = await Captioner.load({ model: at("student"), threads: 1 });
  onTestFinished(() => student.close());
  expect((await student.caption(CAT)).text).toContain("Biscuit");
});

test("what needs an endpoint is wrong usage without one", async () => {
  for (const flags of [["--lang", "pt"], ["--instructions", "Be kind."], ["--fallback"]]) {
    expect(await cutline("caption", CAT, ...flags)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("needs an endpoint"),
    });
  }
});

test("alt writes in a page's own language, whichever that is", async () => {
  const { flags, asked } = await mockEndpoint(["Kot czeka przy drzwiach."]);
  writeFileSync(at("index.html"), '<html lang="pl"><h1>Nasz kot</h1><img src="photos/cat.jpg"></html>');
  expect(await cutline("alt", at("index.html"), "--write", "--instructions", "Be kind.", ...flags)).toMatchObject({
    code: 0,
  });
  expect(readFileSync(at("index.html"), "utf8")).toContain('alt="Kot czeka przy drzwiach."');
  expect(asked[0].prompt).toMatch(/Nasz kot.*Polish.*Be kind/s);
});

test("a client of serve gets the endpoint's captions, and can neither choose its address nor learn it", async () => {
  const { flags, endpoint } = await mockEndpoint([GOOD, "I cannot help with that.", fail(401, "Revoked")]);
  const server = await startServer("serve", ...flags);
  onTestFinished(async () => void (await server.stop()));
  const answers = [await (await fetch(`${server.url}/v1/models`)).json()];
  const statuses = [];
  for (const query of ["words=8", "", "", `endpoint=${endpoint}`, "model=other"]) {
    const answer = await fetch(`${server.url}/v1/captions?${query}`, { method: "POST", body: readFileSync(CAT) });
    statuses.push(answer.status);
    answers.push(await answer.json());
  }
  expect(statuses).toEqual([200, 422, 503, 400, 400]);
  expect(answers.slice(0, 2)).toMatchObject([{ default: "eyes" }, { text: GOOD, model: "eyes" }]);
  expect(JSON.stringify(answers)).not.toContain(new URL(endpoint).host);
});

test("review asks the endpoint for a new caption", async () => {
  const server = await startServer("review", at("photos"), ...(await mockEndpoint([GOOD])).flags);
  onTestFinished(async () => void (await server.stop()));
  const { items } = await (await fetch(`${server.url}/v1/items`)).json();
  const answer = await fetch(`${server.url}/v1/items/${items[0].id}/caption?mention=door`, { method: "POST" });
  expect(await answer.json()).toMatchObject({ text: GOOD, model: "eyes" });
});

test.runIf(REDIS_SERVER || process.env.CI)(
  "a worker asks its own endpoint, and Redis never holds the key",
  async () => {
    const redis = await RedisServer.start();
    onTestFinished(() => redis.remove());
    const monitor = await redis.client.monitor();
    onTestFinished(() => monitor.disconnect());
    let commands = "";
    monitor.on("monitor", (_, words) => {
      commands += words.join(" ");
    });
    const [own, submitters] = [await mockEndpoint([GOOD, "I cannot help with that."]), await mockEndpoint([])];
    const worker = start("worker", "--queue", redis.url, "--concurrency", "1", ...own.flags);
    const { stdout } = await cutline("caption", at("photos"), "--json", "--queue", redis.url, ...submitters.flags);
    worker.child.kill();
    await worker.ended;
    expect(
      jsonLines(stdout)
        .map(({ model, error }) => model ?? error.code)
        .sort(),
    ).toEqual(["eyes", "model_refused"]);
    expect([own.asked.length, submitters.asked.length]).toEqual([2, 0]);
    expect([commands.includes(GOOD), commands.includes(KEY)]).toEqual([true, false]);
  },
);
