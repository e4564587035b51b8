// The workers that are alive, and what each can serve.
import type { Redis } from "ioredis";
import { z } from "zod";
import { jsonOrNothing } from "../../io/json.js";
import { PREFIX, type QueueKey, VERSION } from "./store.js";

const KEY = `${PREFIX}:workers`;
const KEEP_SECONDS = 3600;

/** What every version of an entry has. `until` is in seconds by Redis's clock, the only one that all machines share. */
const HEADER = z.object({ version: z.int(), release: z.string(), until: z.number() });

const OFFER = z.object({
  name: z.string(),
  digest: z.string(),
  precision: z.string(),
  /** Its slots: how many jobs it works on at once. None until the model is loaded. The name is part of the format. */
  seats: z.int().min(0),
  /** Why it cannot run the model for now. */
  fault: z.string().optional(),
});
export type Offer = z.infer<typeof OFFER>;

const OFFERS = z.object({ version: z.literal(VERSION), offers: z.array(OFFER) });

export interface WorkerEntry {
  readonly version: number;
  readonly release: string;
  readonly offers: readonly Offer[];
}

export async function register(redis: Redis, id: string, entry: WorkerEntry, seconds: number): Promise<void> {
  const [now] = await redis.time();
  const json = JSON.stringify({ ...entry, until: Number(now) + seconds });
  await Promise.all([redis.hset(KEY, id, json), redis.expire(KEY, KEEP_SECONDS)]);
}

export async function unregister(redis: Redis, id: string): Promise<void> {
  // A `register` that is under way takes two steps, and must not come last.
  await redis.time();
  await redis.hdel(KEY, id);
}

/** Also removes the workers that have gone silent. */
export async function liveWorkers(redis: Redis): Promise<WorkerEntry[]> {
  const [[now], entries] = await Promise.all([redis.time(), redis.hgetall(KEY)]);
  const workers: WorkerEntry[] = [];
  const silent: string[] = [];
  for (const [id, text] of Object.entries(entries)) {
    const json = jsonOrNothing(text);
    const header = HEADER.safeParse(json).data;
    if (!header || header.until < Number(now)) silent.push(id);
    else workers.push({ ...header, offers: OFFERS.safeParse(json).data?.offers ?? [] });
  }
  if (silent.length > 0) await redis.hdel(KEY, ...silent);
  return workers;
}

/** The worker's offer for this queue, or why it has none. */
function match({ version, release, offers }: WorkerEntry, name: string, key: QueueKey): Offer | string {
  if (release !== key.release) return `it runs cutline ${release}, not ${key.release}`;
  if (version !== VERSION) return `its jobs have format version ${version}, not ${VERSION}`;
  const offer = offers.find(({ digest }) => digest === key.digest);
  if (!offer) {
    const names = offers.map((each) => each.name);
    return names.includes(name) ? `its ${name} has other weights` : `it serves only ${names.join(", ")}`;
  }
  if (offer.precision !== key.precision) return `its --precision is ${offer.precision}, not ${key.precision}`;
  return offer.fault === undefined ? offer : `it cannot run the model (${offer.fault})`;
}

/** How many jobs the workers take at once and, where none can take any, a sentence that says why. */
export function availability(
  workers: readonly WorkerEntry[],
  name: string,
  key: QueueKey,
): { slots: number; shortage?: string } {
  const matches = workers.map((entry) => match(entry, name, key));
  const offers = matches.filter((each) => typeof each !== "string");
  if (offers.length > 0) return { slots: offers.reduce((sum, offer) => sum + offer.seats, 0) };
  if (workers.length === 0) return { slots: 0, shortage: 'Waiting for a worker. Start one with "cutline worker"' };
  const reasons = [...new Set(matches)].sort().slice(0, 3).join("; ");
  return { slots: 0, shortage: `No worker can serve ${name}: ${reasons}. Waiting for one that can` };
}
