import { rename, rm, utimes } from "node:fs/promises";
import { CutlineError, fileError } from "../../core/errors.js";
import { markVerified, sha256Of, verify } from "./checksums.js";
import { HubClient } from "./client.js";
import { withLock } from "./lock.js";
import { type PinnedRepo, storedAs } from "./pins.js";
import { bytesIn, complete, type Transfer } from "./transfer.js";

export interface Download {
  pin: PinnedRepo;
  file: string;
  target: string;
  cache: string;
  onBytes: (received: number) => void;
  signal?: AbortSignal;
}

const WATCH_MS = 250;

async function publish(partial: string, { pin, file, target, cache }: Download): Promise<void> {
  // A whole second survives archives and container layers, and a past one differs from that of any later write.
  const seconds = Math.floor(Date.now() / 1000) - 2;
  await utimes(partial, seconds, seconds);
  await rename(partial, target);
  await markVerified(target, storedAs(pin, file), cache);
}

async function receive(client: HubClient, partial: string, job: Download): Promise<void> {
  const { pin, file, onBytes, signal } = job;
  const { sha256, size, gap } = storedAs(pin, file);
  const path = [...pin.repo.split("/"), "resolve", pin.revision, ...file.split("/")].map(encodeURIComponent).join("/");
  const transfer: Transfer = { url: `${client.endpoint}/${path}`, partial, size, gap, onBytes, signal };
  let found = "";
  // The second round starts from nothing, which mends a damaged partial file.
  for (let round = 0; round < 2; round++) {
    await complete(client, transfer);
    found = await sha256Of(partial, signal);
    if (found === sha256) return publish(partial, job);
    await rm(partial, { force: true });
  }
  const source = gap.length > 0 ? `the needed part of ${transfer.url}` : transfer.url;
  const message = `Expected SHA-256 ${sha256} for ${source}, but received ${found}`;
  throw new CutlineError("checksum_mismatch", `${message}. Check HF_ENDPOINT and any proxy`);
}

/** Puts the pinned file, or its excerpt, at `target`, or waits for another process that is doing so. */
export async function download(job: Download): Promise<void> {
  const { pin, file, target, cache, signal } = job;
  const pinned = storedAs(pin, file);
  const partial = `${target}.part`;
  const client = new HubClient();
  const isDone = async (): Promise<boolean> => (await verify(target, pinned, cache, signal)) === "intact";

  // While it waits for the lock, this process shows the holder's progress.
  let waiting = true;
  const watch = setInterval(async () => {
    const received = await bytesIn(partial);
    if (waiting && received > 0 && received < pinned.size) job.onBytes(received);
  }, WATCH_MS);
  const work = async (): Promise<void> => {
    waiting = false;
    if (!(await isDone())) await receive(client, partial, job);
  };

  try {
    await withLock(target, work, signal);
  } catch (error) {
    signal?.throwIfAborted();
    // A process that took the lock while this one was suspended may have finished the file.
    if (!(await isDone())) throw fileError("write", target, error);
  } finally {
    waiting = false;
    clearInterval(watch);
    await client.close();
  }
  job.onBytes(pinned.size);
}
