import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { type AddressInfo, connect } from "node:net";
import { networkInterfaces, tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import SwaggerParser from "@apidevtools/swagger-parser";
import { afterAll, beforeAll, describe, expect, it, vi } from "vitest";
import { z } from "zod";
import { Captioner } from "../../../src/captioner/captioner.js";
import { CONTROL_NAMES, type Controls } from "../../../src/controls/table.js";
import { cacheRoot } from "../../../src/models/hub/files.js";
import { cutline } from "../../cli/spawn.js";
import { CAT, eventsOf, PATIENCE, post, refusal, signalModel, unseen, untilQueue } from "./client.js";
import { type Started, startServer } from "./start.js";

const MIB = 2 ** 20;
let server: Started;

beforeAll(async () => {
  server = await startServer("serve", "--model", "compact", "--threads", "1", "--queue", "3", "--max-body", "1");
});
afterAll(() => server.child.kill("SIGKILL"));

function queryOf(controls: Controls): URLSearchParams {
  const pairs = Object.entries(controls).flatMap(([name, value]) => [value].flat().map((each) => [name, `${each}`]));
  return new URLSearchParams(pairs as [string, string][]);
}

/** A connection on which a test writes HTTP by hand. */
function wire(head: string, target = "/v1/captions") {
  const socket = connect(Number(new URL(server.url).port), "127.0.0.1");
  let received = "";
  socket.on("data", (chunk) => {
    received += chunk;
  });
  socket.write(`POST ${target} HTTP/1.1\r\nHost: localhost\r\n${head}\r\n\r\n`);
  return { socket, until: (pattern: RegExp) => vi.waitFor(() => expect(received).toMatch(pattern), PATIENCE) };
}

describe("captions", () => {
  it("are the library's, from a body or a form, whole or as a stream", async () => {
    const library = await Captioner.load({ model: "compact", threads: 1, cacheFeatures: true });
    for (const controls of [
      {},
      { words: "10-14", mention: ["Salt, Pepper | Co", "sofa"], avoid: ["sitting"], neutral: true },
      { prefix: " Café:  a ", maxChars: 60, minConfidence: 0.9 },
      { skeleton: ["cat", "bed"], count: 2, topP: 0.8, seed: 3 },
      { level: 3, paragraph: true, predictSkeleton: true },
      { words: 7, enforce: false },
    ] satisfies Controls[]) {
      const expected = await library.caption(CAT, controls);
      const query = queryOf(controls);
      const form = new FormData();
      form.set("image", new Blob([CAT]), "cat.jpg");
      const [first, ...others] = [...query];
      for (const [name, value] of others) form.append(name, value);
      expect(await (await post(server, `${query}`)).json()).toEqual(expected);

      const mixed = await post(server, `${new URLSearchParams(first && [first])}&stream=true`, { body: form });
      const events = await eventsOf(mixed);
      const texts = (name: string) => events.filter(({ event }) => event === name).map(({ data }) => data.text);
      expect(events.at(-1)).toEqual({ event: "caption", data: expected });
      expect(texts("token").join("")).toBe(expected.text);
      expect(texts("draft").length).toBeGreaterThan(2);
    }
    await library.close();
  });

  it("skip the vision tower for a photo that was seen, however it is sent", async () => {
    const body = unseen("cache");
    const form = new FormData();
    form.set("image", new Blob([body]), "other name.png");
    // This is the type that `curl --data-binary` claims.
    const first = await post(server, "", { body, headers: { "Content-Type": "application/x-www-form-urlencoded" } });
    const second = await post(server, "words=6", { body: form });
    expect([first, second].map(({ headers }) => headers.get("Cutline-Encoding"))).toEqual(["computed", "cached"]);
  });

  it("stream when Accept asks, unless the parameter says not to", async () => {
    const headers = { Accept: "text/event-stream" };
    const type = async (query: string) => (await post(server, query, { headers })).headers.get("Content-Type");
    expect([await type(""), await type("stream=false")]).toEqual(["text/event-stream", "application/json"]);
  });

  it("come from another shipped model when a request names it, as a refusal of the language advises", async () => {
    expect((await (await post(server, "lang=fr")).json()).error.message).toMatch(/Send "translator" as model$/);
    const caption = await (await post(server, "model=multilingual&lang=fr&words=6")).json();
    expect(caption).toMatchObject({ model: "multilingual", lang: "fr", words: 6 });
    const { models } = await (await fetch(`${server.url}/v1/models`)).json();
    const { notice } = models.find(({ name }: { name: string }) => name === "multilingual");
    expect(notice).toMatch(/non-commercial/);
    expect(server.log()).toContain(notice);
  });
});

describe("bad input", () => {
  it.each([
    ["words=0", "invalid_controls"],
    ["words=", "invalid_controls"],
    ["seed=", "invalid_controls"],
    ["seed=0x10", "invalid_controls"],
    ["mention=", "invalid_controls"],
    ["mention=caf%E9", "invalid_controls"],
    ["neutral=maybe", "invalid_controls"],
    ["lang=xx", "invalid_controls"],
    ["words=5&words=6", "invalid_controls"],
    ["max_chars=50", "invalid_controls"],
    ["__proto__=1", "invalid_controls"],
    ["constructor=1", "invalid_controls"],
    ["mention=cat&avoid=cats", "conflicting_controls"],
    ["lang=fr", "unsupported_control"],
    ["endDecay=0.5", "unsupported_control"],
    ["stream=1", "invalid_argument"],
    ["model=", "invalid_model"],
    ["model=models/compact", "invalid_model"],
    ["model=__proto__", "invalid_model"],
  ])("in the query %s gets 400 %s", async (query, code) => {
    expect(await refusal(post(server, query))).toEqual([400, code]);
  });

  it.each(["", "stream=true"])("in the image gets a status of its own, with the query %j", async (query) => {
    expect(await refusal(post(server, query, { body: "" }))).toEqual([400, "empty_image"]);
    expect(await refusal(post(server, query, { body: CAT.subarray(0, 9000) }))).toEqual([400, "broken_image"]);
    expect(await refusal(post(server, query, { body: "%PDF-1.7" }))).toEqual([415, "unsupported_image"]);
  });

  it("that names a path or an address is never read or fetched", async () => {
    const visit = vi.fn((_, response) => response.end(CAT));
    const site = createServer(visit).listen(0, "127.0.0.1");
    await once(site, "listening");
    for (const name of [`http://127.0.0.1:${(site.address() as AddressInfo).port}/cat.jpg`, "samples/cat.jpg"]) {
      const json = { body: JSON.stringify({ image: name }), headers: { "Content-Type": "application/json" } };
      expect(await refusal(post(server, "", { body: name }))).toEqual([415, "unsupported_image"]);
      expect(await refusal(post(server, "", json))).toEqual([415, "unsupported_image"]);
      expect(await refusal(post(server, `image=${name}`, { body: "" }))).toEqual([400, "invalid_controls"]);
    }
    site.close();
    expect(visit).not.toHaveBeenCalled();
  });

  it("in the address, the method or the HTTP itself is answered in JSON", async () => {
    expect(await refusal(fetch(`${server.url}/assets/..%2f..%2fcli/main.js`))).toEqual([404, "not_found"]);
    const get = await fetch(`${server.url}/v1/captions`);
    expect([get.headers.get("Allow"), await refusal(get)]).toEqual(["POST", [405, "method_not_allowed"]]);
    await wire("Content-Length: 0", "/v1/captions?mention=a b").until(/^HTTP\/1.1 400 .*Percent-encode/s);
    await wire("Content-Length: 0", `/${"a".repeat(300_000)}`).until(/^HTTP\/1.1 431 .*too long/s);
  });

  it("from another site's page is refused, with the security headers", async () => {
    const response = await post(server, "", { headers: { Origin: "https://site.example" } });
    expect(response.headers.get("Content-Security-Policy")).toMatch(/^default-src 'self';.*frame-ancestors 'none'/);
    expect(await refusal(response)).toEqual([403, "forbidden_origin"]);
  });
});

describe("the limit on a body", () => {
  it("is applied before a byte of it is sent or invited", async () => {
    for (const expects of ["", "\r\nExpect: 100-continue"]) {
      const { socket, until } = wire(`Content-Length: ${MIB + 1}${expects}`);
      await until(/^HTTP\/1.1 413 .*image_too_large.*limit of 1 MiB/s);
      socket.destroy();
    }
  });

  it("lets in a body of exactly that size, and invites it", async () => {
    const { socket, until } = wire(`Content-Length: ${MIB}\r\nExpect: 100-continue`);
    await until(/^HTTP\/1.1 100 Continue/);
    socket.write(Buffer.concat([CAT], MIB));
    await until(/HTTP\/1.1 200 .*"text"/s);
    socket.destroy();
  });

  it("is counted where no length is given", async () => {
    const body = Readable.toWeb(Readable.from([CAT, Buffer.alloc(MIB)]));
    expect(await refusal(post(server, "", { body, duplex: "half" }))).toEqual([413, "image_too_large"]);
  });

  it("is heard by a client that sends everything before it reads", async () => {
    const { socket, until } = wire(`Content-Length: ${80 * MIB}\r\nConnection: close`);
    socket.pause();
    expect(await new Promise((done) => socket.write(Buffer.alloc(80 * MIB), done))).toBeFalsy();
    socket.resume();
    await until(/^HTTP\/1.1 413 /);
  });
});

describe("the OpenAPI document", () => {
  // biome-ignore lint/suspicious/noExplicitAny: the tests reach deep into it
  let document: any;
  beforeAll(async () => {
    document = await SwaggerParser.validate(await (await fetch(`${server.url}/openapi.json`)).json());
  });

  it("gives every control a type, its limits and a meaning", () => {
    const { parameters } = document.paths["/v1/captions"].post;
    const schemas = Object.fromEntries(parameters.map(({ name, schema }: Record<string, never>) => [name, schema]));
    expect(Object.keys(schemas)).toEqual([...CONTROL_NAMES, "model", "stream"]);
    for (const { description, schema } of parameters) {
      expect(description).toMatch(/\w+ \w+/);
      expect(schema.items ?? schema.anyOf?.[0] ?? schema).toHaveProperty("type");
    }
    expect(schemas).toMatchObject({
      level: { type: "integer", minimum: 1, maximum: 13 },
      mention: { type: "array", maxItems: 10, items: { type: "string", maxLength: 80 } },
      prefix: { type: "string", maxLength: 500 },
      model: { enum: expect.arrayContaining(["compact", "default", "small", "large", "multilingual", "base"]) },
    });
  });

  it("describes every field of real answers", async () => {
    for (const [path, method, response] of [
      ["/health", "get", await fetch(`${server.url}/health`)],
      ["/v1/models", "get", await fetch(`${server.url}/v1/models`)],
      ["/v1/captions", "post", await post(server, "count=2&minConfidence=0.5")],
      ["/v1/captions", "post", await post(server, "", { body: "text" })],
    ] as const) {
      const { schema } = document.paths[path][method].responses[response.status].content["application/json"];
      const answer = await response.json();
      expect(z.fromJSONSchema({ ...schema, additionalProperties: false }).parse(answer)).toEqual(answer);
    }
  });
});

describe("the queue", () => {
  it("counts uploads, answers 429 when it is full, and keeps answering while the model is stuck", async () => {
    signalModel(server, "SIGSTOP");
    const held = [post(server, ""), post(server, "stream=true")];
    const upload = wire("Content-Length: 1000");
    await untilQueue(server, 1, 2);
    const refused = await post(server, "");
    expect(refused.headers.get("Retry-After")).toMatch(/^[1-9]\d*$/);
    expect(await refusal(refused)).toEqual([429, "queue_full"]);
    upload.socket.destroy();
    await untilQueue(server, 1, 1);
    expect(await refusal(post(server, "words=0"))).toEqual([400, "invalid_controls"]);
    expect(await refusal(post(server, "", { body: "text" }))).toEqual([415, "unsupported_image"]);
    signalModel(server, "SIGCONT");
    expect((await Promise.all(held)).map(({ status }) => status)).toEqual([200, 200]);
    await untilQueue(server, 0, 0);
  });

  it("never starts the work of a client that left while it waited", async () => {
    signalModel(server, "SIGSTOP");
    const running = post(server, "");
    await untilQueue(server, 1, 0);
    const client = new AbortController();
    const init = { body: unseen("left"), signal: client.signal };
    const gone = Promise.allSettled([post(server, "", init), post(server, "stream=true", init)]);
    await untilQueue(server, 1, 2);
    client.abort();
    await gone;
    await untilQueue(server, 1, 0);
    signalModel(server, "SIGCONT");
    await running;
    expect((await post(server, "", { body: init.body })).headers.get("Cutline-Encoding")).toBe("computed");
  });

  it("goes on quietly after a client leaves in the middle of its caption", async () => {
    const log = server.log();
    for (const stream of [true, false]) {
      const client = new AbortController();
      const answer = post(server, `words=200&count=20&stream=${stream}`, { signal: client.signal }).catch(() => {});
      await (stream ? answer : untilQueue(server, 1, 0));
      client.abort();
      await untilQueue(server, 0, 0);
    }
    expect((await post(server, "")).status).toBe(200);
    expect(server.log()).toBe(log);
  });
});

describe("a model's process that is killed", () => {
  it("is replaced, and the running request gets its caption, or a 503 if the next is killed too", async () => {
    const expected = await (await post(server, "")).json();
    signalModel(server, "SIGSTOP");
    const retried = post(server, "");
    await untilQueue(server, 1, 0);
    signalModel(server, "SIGKILL");
    expect(await (await retried).json()).toEqual(expected);
    expect(server.log()).toContain("warning: The model's process ended (SIGKILL)");

    const stream = await post(server, "words=200&count=20&stream=true");
    const first = signalModel(server, "SIGKILL");
    await vi.waitFor(() => expect(signalModel(server, "SIGKILL")).not.toBe(first), PATIENCE);
    const events = await eventsOf(stream);
    expect(events[0].event).toBe("draft");
    expect(events.at(-1)).toMatchObject({ event: "error", data: { error: { code: "model_lost" } } });
    expect((await post(server, "")).status).toBe(200);
  });
});

describe("/health", () => {
  const health = () => refusal(fetch(`${server.url}/health`));
  const until = (answer: unknown[]) => expect.poll(health, { ...PATIENCE, interval: 200 }).toEqual(answer);

  it("is not ok while the model's process is frozen or being replaced, and recovers with no request", async () => {
    const pid = signalModel(server, "SIGSTOP");
    await until([503, "model_lost"]);
    expect(signalModel(server, "SIGCONT")).toBe(pid);
    await until([200, undefined]);

    const log = server.log();
    signalModel(server, "SIGKILL");
    await vi.waitUntil(() => server.log() !== log, PATIENCE);
    expect(await health()).toEqual([503, "model_lost"]);
    await until([200, undefined]);
    expect(signalModel(server, "SIGCONT")).not.toBe(pid);
  });
});

describe("a server with a token, a folder for its model and no network", () => {
  const folder = mkdtempSync(join(tmpdir(), "cutline-serve-"));
  const headers = { Authorization: "Bearer s3cret" };
  const hasIpv6 = Object.values(networkInterfaces()).some((list) => list?.some(({ address }) => address === "::1"));
  let guarded: Started;

  beforeAll(async () => {
    // A cache with compact's tower, which the first server has fetched, and without SmolVLM.
    const cache = join(folder, "cache");
    mkdirSync(join(cache, "hub"), { recursive: true });
    for (const name of [...readdirSync(cacheRoot()).filter((name) => name !== "hub"), "hub/google"]) {
      symlinkSync(join(cacheRoot(), name), join(cache, name));
    }
    cpSync("models/compact", join(folder, "shop"), { recursive: true });
    guarded = await startServer(
      ...["serve", "--model", join(folder, "shop"), "--threads", "1", "--offline", "--cache-dir", cache],
      "--token",
      "s3cret",
      "--host",
      hasIpv6 ? "::1" : "localhost",
    );
  });
  afterAll(() => {
    guarded.child.kill("SIGKILL");
    rmSync(folder, { recursive: true });
  });

  it("captions only for those who have the token, and shows its folder to nobody", async () => {
    const refused = await post(guarded, "");
    expect([refused.headers.get("WWW-Authenticate"), await refusal(refused)]).toEqual([
      "Bearer",
      [401, "unauthorized"],
    ]);
    expect(await (await post(guarded, "model=shop", { headers })).json()).toMatchObject({ model: "shop" });
    for (const [path, init] of [["/health"], ["/openapi.json"], ["/v1/models", { headers }]] as const) {
      const text = await (await fetch(guarded.url + path, init)).text();
      expect(text).toContain('"shop"');
      expect(text).not.toContain(folder);
    }
  });

  it("answers 503 for a model that it cannot get, tries again, and tells only its log where it looked", async () => {
    for (const tries of [1, 2]) {
      const response = await post(guarded, "model=default", { headers });
      expect([response.status, response.headers.get("Retry-After")]).toEqual([503, "30"]);
      const message = "The model default cannot be loaded. The server's log says why";
      expect(await response.json()).toEqual({ error: { code: "download_failed", message } });
      await vi.waitFor(() => expect(guarded.log().split(folder)).toHaveLength(tries + 1), PATIENCE);
    }
    expect((await post(guarded, "", { headers })).status).toBe(200);
  });

  it("ends with 0 at Ctrl-C", async () => {
    guarded.child.kill("SIGINT");
    expect((await guarded.ended).code).toBe(0);
  });
});

describe("the command", () => {
  it("refuses what it cannot do with exit code 2, before it loads a model", async () => {
    for (const [args, message] of [
      [["--host", "0.0.0.0"], /needs a token/],
      [["--token", ""], /not empty/],
      [["--port", "65536"], /0 to 65535/],
      [["--max-body", "257"], /at most 256/],
      [["--model", "nowhere"], /no such folder/],
      [["--port", new URL(server.url).port], /the port is in use/],
    ] as const) {
      expect(await cutline("serve", ...args)).toMatchObject({ code: 2, stderr: expect.stringMatching(message) });
    }
  });

  it("at SIGTERM finishes what is running, sends all others elsewhere, and ends with 0", async () => {
    signalModel(server, "SIGSTOP");
    const running = post(server, "words=9&stream=true");
    await untilQueue(server, 1, 0);
    const waiting = post(server, "");
    const upload = wire("Content-Length: 1000");
    await untilQueue(server, 1, 2);
    server.child.kill("SIGTERM");
    for (const response of [await waiting, await post(server, ""), await fetch(`${server.url}/health`)]) {
      expect([response.headers.get("Retry-After"), await refusal(response)]).toEqual(["5", [503, "shutting_down"]]);
    }
    await upload.until(/^HTTP\/1.1 503 /);
    signalModel(server, "SIGCONT");
    expect((await eventsOf(await running)).at(-1)).toMatchObject({ event: "caption", data: { words: 9 } });
    expect((await server.ended).code).toBe(0);
  });
});
