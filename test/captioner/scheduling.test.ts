import { setImmediate as settled } from "node:timers/promises";
import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { Captioner } from "../../src/captioner/captioner.js";
import { Scheduler, shareThreads, workerCount } from "../../src/captioner/scheduler.js";
import { CutlineError } from "../../src/core/errors.js";
import { collect } from "../datasets/scratch.js";

const image = (text: string) => Buffer.from(text);

/** A Captioner over `runners` runners whose caption is the image's text, once `wait` lets it through. */
function over(runners: number, slots: number, wait: (text: string, runner: number, signal) => unknown = () => {}) {
  const runner = (index: number) => ({
    load: async () => {},
    close: async () => {},
    async caption({ image, model, request }, { signal }) {
      const text = Buffer.from(image.bytes).toString();
      await wait(text, index, signal);
      if (text === "broken") throw new CutlineError("broken_image", "It is broken");
      return { caption: { text, model: model.name, lang: request.lang }, reused: false };
    },
  });
  return Captioner.open({}, { backend: new Scheduler([...Array(runners).keys()].map(runner), slots) });
}

test("workers use every thread, however little memory or work there is", () => {
  const property = fc.property(
    fc.integer({ min: 1, max: 256 }),
    fc.nat(512),
    fc.nat(2000),
    (threads, gigabytes, requests) => {
      const shares = shareThreads(threads, workerCount(threads, gigabytes * 1e9, requests));
      expect(shares.reduce((a, b) => a + b)).toBe(threads);
      expect(Math.min(...shares)).toBeGreaterThanOrEqual(Math.max(1, Math.max(...shares) - 1));
      expect(shares.length).toBeLessThanOrEqual(Math.max(1, gigabytes));
    },
  );
  fc.assert(property, { seed: 1 });
  expect([workerCount(64, 256e9, Infinity), shareThreads(2, 3)]).toEqual([64, [1, 1, 1]]);
});

test("a call that is aborted while it waits never starts, and the others keep their order", async () => {
  const started: string[] = [];
  const captioner = await over(1, 1, (text) => started.push(text) && settled());
  const stop = new AbortController();
  const calls = ["a", "b", "c"].map((text) =>
    captioner.caption(image(text), text === "b" ? { signal: stop.signal } : {}),
  );
  stop.abort("enough");
  expect((await Promise.allSettled(calls))[1]).toEqual({ status: "rejected", reason: "enough" });
  expect(started).toEqual(["a", "c"]);
});

test("calls on one image go to one runner, which encodes it once", async () => {
  const places: string[] = [];
  const captioner = await over(2, 4, (text, runner) => places.push(`${text}${runner}`) && settled());
  const [a, b] = [image("a"), image("b")];
  await collect(captioner.captionMany([a, a, a, b, b, b]));
  expect(places).toEqual(["a0", "a0", "a0", "b1", "b1", "b1"]);
});

describe("captionMany", () => {
  test("keeps the order, the slots and its look-ahead, in whatever order the work ends", async () => {
    const texts = fc.array(fc.oneof(fc.nat().map(String), fc.constant("broken")), { maxLength: 40 });
    const small = fc.integer({ min: 1, max: 3 });
    const property = fc.asyncProperty(texts, small, small, fc.scheduler(), async (all, runners, slots, order) => {
      const running = Array(runners).fill(0);
      const captioner = await over(runners, slots, async (_, runner) => {
        expect(++running[runner]).toBeLessThanOrEqual(slots);
        await order.schedule(Promise.resolve());
        running[runner]--;
      });
      const written: string[] = [];
      async function* requests() {
        for (const [index, text] of all.entries()) {
          expect(index - written.length).toBeLessThanOrEqual(2 * slots * runners);
          yield await order.schedule(Promise.resolve(image(text)));
        }
      }
      const run = async () => {
        for await (const { caption, error } of captioner.captionMany(requests()))
          written.push(caption?.text ?? error.code);
      };
      await order.waitFor(run());
      expect(written).toEqual(all.map((text) => (text === "broken" ? "broken_image" : text)));
    });
    await fc.assert(property, { seed: 1, numRuns: 60 });
  });

  test("routes each request by its own controls, gives it back, and refuses a wrong one alone", async () => {
    const requests = [
      image("a"),
      { image: image("b"), lang: "fr" },
      { image: image("c"), wrods: 3 },
      null,
      "absent.jpg",
    ];
    const results = await collect((await over(1, 2)).captionMany(requests));
    expect(results.every(({ request }, index) => request === requests[index])).toBe(true);
    expect(results.map(({ caption, error }) => caption?.model ?? error.code)).toEqual([
      "default",
      "translator",
      "invalid_controls",
      "invalid_argument",
      "file_not_found",
    ]);
  });

  test("sees a change to a list that an earlier request had too", async () => {
    const captioner = await over(1, 1);
    const controls = { mention: ["dog"], avoid: ["cat"] };
    await captioner.caption(image("a"), controls);
    controls.avoid.push("dogs");
    await expect(captioner.caption(image("a"), controls)).rejects.toMatchObject({ code: "conflicting_controls" });
  });

  test("gives a result while its source waits for the next request, and can be aborted there", async () => {
    async function* requests() {
      yield image("a");
      await new Promise(() => {});
    }
    const stop = new AbortController();
    const results = (await over(1, 4)).captionMany(requests(), { signal: stop.signal });
    expect((await results.next()).value.caption.text).toBe("a");
    setImmediate(() => stop.abort("enough"));
    await expect(results.next()).rejects.toBe("enough");
  });

  test("gives the results that it has begun before it throws its source's error", async () => {
    function* requests() {
      yield* [image("a"), image("b")];
      throw new Error("no more rows");
    }
    const results = (await over(1, 4, () => settled())).captionMany(requests());
    for (const text of ["a", "b"]) expect((await results.next()).value.caption.text).toBe(text);
    await expect(results.next()).rejects.toThrow("no more rows");
  });

  test("stops its work and closes an endless source when the loop is left", async () => {
    const [closed, aborted] = [vi.fn(), vi.fn()];
    function* requests() {
      try {
        for (let index = 0; ; index++) yield image(`${index}`);
      } finally {
        closed();
      }
    }
    const hold = (signal) => new Promise((_, reject) => signal.addEventListener("abort", () => reject(aborted())));
    const captioner = await over(1, 2, (text, _, signal) => (text === "0" ? settled() : hold(signal)));
    for await (const _ of captioner.captionMany(requests())) break;
    await captioner.close();
    expect([closed.mock.calls.length, aborted.mock.calls.length]).toEqual([1, 2]);
  });

  test.each(["dog.jpg", undefined, { image: "dog.jpg" }])(
    "refuses %j, which is no list of requests",
    async (requests) => {
      await expect((await over(1, 1)).captionMany(requests).next()).rejects.toMatchObject({ code: "invalid_argument" });
    },
  );
});
