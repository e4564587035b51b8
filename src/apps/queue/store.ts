// What submitters and workers write to each other, and where it is kept in Redis.

import { createHash } from "node:crypto";
import { createRequire } from "node:module";
import { Queue } from "bullmq";
import type { Redis } from "ioredis";
import { z } from "zod";
import type { Controls } from "../../controls/controls.js";
import type { ErrorCode } from "../../core/errors.js";
import { jsonOrNothing } from "../../io/json.js";
import type { Caption } from "../../models/caption.js";

export const VERSION = 1;
export const RELEASE: string = createRequire(import.meta.url)("../../../package.json").version;
/** Every key starts with this and a colon. */
export const PREFIX = "cutline";

/** All that decides a caption, besides the image and the controls. Each has a queue of its own. */
export interface QueueKey {
  readonly release: string;
  readonly digest: string;
  readonly precision: string;
}

/** A job's data. The image is under a key of its own, as JSON cannot hold bytes. */
export const JOB_DATA = z.object({
  version: z.literal(VERSION),
  /** The hash of the image. */
  image: z.string(),
  controls: z.custom<Controls>((value) => typeof value === "object" && value !== null),
  /** How often it was started with a worker to itself. */
  alone: z.int().optional(),
});
export type JobData = z.infer<typeof JOB_DATA>;

/** A message calls the image by its job's id. Only a submitter knows the file, and two may know different ones. */
export type Answer = { caption: Caption } | { error: { code: ErrorCode; message: string } };

const ANSWER = z.union([
  z.object({ caption: z.object({ text: z.string() }) }),
  z.object({ error: z.object({ code: z.string(), message: z.string() }) }),
]);

export function parseAnswer(text: string): Answer {
  const json = jsonOrNothing(text);
  if (ANSWER.safeParse(json).success) return json as Answer;
  return { error: { code: "invalid_data", message: "The queue holds an answer that this cutline cannot read" } };
}

export function hashOf(content: string | Uint8Array): string {
  return createHash("sha256").update(content).digest("hex").slice(0, 32);
}

function queueName({ release, digest, precision }: QueueKey): string {
  return `v${VERSION}-${hashOf(JSON.stringify([release, digest, precision])).slice(0, 16)}`;
}

/** The same image, controls and queue always give the same id. BullMQ refuses one that is all digits. */
export function jobId(queue: string, { image, controls }: JobData): string {
  return `j${hashOf(queue + image + JSON.stringify(controls, Object.keys(controls).sort()))}`;
}

/** Everything expires, so a submitter that never returns leaves nothing. One that lives sends again what it misses. */
const KEEP_SECONDS = 3600;
/** An image that was set aside deserves new tries in the next run. */
const SET_ASIDE_SECONDS = 10;
const OPEN = ["waiting", "active", "delayed"] as const;
const QUEUE_KEYS = ["wait", "active", "delayed", "stalled", "marker", "meta", "events", "id"];

const JOB_OPTIONS = {
  // Workers decide when to give up, long before this.
  attempts: 10,
  backoff: { type: "exponential", delay: 500 },
  removeOnComplete: true,
  removeOnFail: true,
  stackTraceLimit: 0,
};

/** Deleting comes first because a Redis that is full still finishes a script that has begun to write. */
const SETTLE = `
redis.call("DEL", KEYS[1])
redis.call("SET", KEYS[2], ARGV[3], "EX", ARGV[4])
redis.call("PUBLISH", ARGV[1], ARGV[2] .. " " .. ARGV[3])`;

/** One model's share of Redis: BullMQ's queue, and beside it each job's image and then its answer. */
export class Store {
  readonly name: string;
  /** Carries each answer as it is stored: the job's id, a space, and the JSON. */
  readonly channel: string;
  readonly redis: Redis;
  readonly #queue: Queue<JobData>;
  #first = true;

  constructor(redis: Redis, key: QueueKey) {
    this.name = queueName(key);
    // Unlike keys, channels are shared by all of a server's databases.
    this.channel = `${PREFIX}:${this.name}:answers:${redis.options.db}`;
    this.redis = redis;
    this.#queue = new Queue(this.name, {
      connection: redis,
      prefix: PREFIX,
      skipVersionCheck: true,
      skipMetasUpdate: true,
      defaultJobOptions: JOB_OPTIONS,
    });
    // These are the connection's, which its owner hears of too.
    this.#queue.on("error", () => undefined);
  }

  /** Queues a job unless it is queued already. Where it is done already, gives its answer instead. */
  async offer(id: string, data: JobData, bytes: Uint8Array): Promise<string | null> {
    const { redis } = this;
    const image = this.#key("image", id);
    const [answer, held] = await Promise.all([redis.get(this.#key("answer", id)), redis.expire(image, KEEP_SECONDS)]);
    if (answer !== null) return answer;
    // One connection keeps its commands in order, so the image is there before the job.
    await Promise.all([
      held || redis.set(image, Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length), "EX", KEEP_SECONDS),
      this.#queue.add("caption", data, { jobId: id }),
    ]);
    await Promise.all([id, "wait"].map((key) => redis.expire(this.#queue.toKey(key), KEEP_SECONDS)));
    // The first job makes the queue's own keys, and its submitter may not live to its first round.
    if (this.#first) {
      this.#first = false;
      await this.tidy();
    }
    return null;
  }

  /** The answers to these jobs, with null where there is none. */
  async answers(ids: readonly string[]): Promise<(string | null)[]> {
    return ids.length === 0 ? [] : this.redis.mget(ids.map((id) => this.#key("answer", id)));
  }

  /** The ids of the jobs that wait or run. */
  async open(): Promise<Set<string>> {
    return new Set(await this.#queue.getRanges([...OPEN], 0, -1));
  }

  async hasWork(): Promise<boolean> {
    return (await this.#queue.getJobCountByTypes(...OPEN)) > 0;
  }

  /** Clears what is left of a job that is in no list, since that would pass for a duplicate of it. */
  async clear(id: string): Promise<void> {
    await this.redis.del(this.#queue.toKey(id));
  }

  image(id: string): Promise<Buffer | null> {
    return this.redis.getBuffer(this.#key("image", id));
  }

  async settle(id: string, answer: Answer): Promise<void> {
    const seconds = "error" in answer && answer.error.code === "process_lost" ? SET_ASIDE_SECONDS : KEEP_SECONDS;
    const keys = [this.#key("image", id), this.#key("answer", id)];
    await this.redis.eval(SETTLE, keys.length, ...keys, this.channel, id, JSON.stringify(answer), seconds);
  }

  async forget(ids: readonly string[]): Promise<void> {
    if (ids.length > 0) await this.redis.del(ids.map((id) => this.#key("answer", id)));
  }

  /** Gives the queue's own keys a new lease, and drops BullMQ's log of events, which nothing here reads. */
  async tidy(): Promise<void> {
    await Promise.all([
      this.redis.xtrim(this.#queue.toKey("events"), "MAXLEN", 0),
      ...QUEUE_KEYS.map((key) => this.redis.expire(this.#queue.toKey(key), KEEP_SECONDS)),
    ]);
  }

  #key(kind: "image" | "answer", id: string): string {
    return this.#queue.toKey(`${kind}:${id}`);
  }
}
