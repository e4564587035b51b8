import { constants } from "node:fs";
import { open, rm, stat } from "node:fs/promises";
import { STATUS_CODES } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { CutlineError, fileError, messageOf, systemCode } from "../../core/errors.js";
import type { HubClient } from "./client.js";

export interface Transfer {
  url: string;
  /** The file that grows towards `size` bytes, over any number of connections and runs. */
  partial: string;
  size: number;
  onBytes: (received: number) => void;
  signal?: AbortSignal;
}

/** Attempts in a row that add no byte, after which a transfer gives up. */
const MAX_IDLE_ATTEMPTS = 5;
const FIRST_PAUSE_MS = 500;
const MAX_PAUSE_MS = 60_000;

const WORK_OFFLINE = "or name a folder that holds the model's files with --weights";
const CHECK_TOKEN = "Check HF_TOKEN and HF_ENDPOINT; a public model needs no token";
const ADVICE: Record<number, string> = { 401: CHECK_TOKEN, 403: CHECK_TOKEN };

class Refusal extends Error {
  readonly status: number;
  readonly retryAfterMs: number;

  constructor(status: number, retryAfter: string) {
    super(`the server answered ${status} ${STATUS_CODES[status] ?? ""}`.trim());
    this.status = status;
    this.retryAfterMs = Number(retryAfter) * 1000 || Date.parse(retryAfter) - Date.now() || 0;
  }
}

export async function bytesIn(path: string): Promise<number> {
  return (await stat(path).catch(() => undefined))?.size ?? 0;
}

function wrongSize({ url, size }: Transfer): CutlineError {
  const message = `Expected ${size} bytes at ${url}, but the server has something else there`;
  return new CutlineError("checksum_mismatch", `${message}. Check HF_ENDPOINT and any proxy, ${WORK_OFFLINE}`);
}

/** Writes by position and never truncates, so even two writers at once leave the right bytes. */
async function save(body: AsyncIterable<Buffer>, start: number, transfer: Transfer): Promise<void> {
  const unwritable = (error: unknown): never => {
    throw fileError("write", transfer.partial, error);
  };
  const file = await open(transfer.partial, constants.O_WRONLY | constants.O_CREAT).catch(unwritable);
  try {
    let position = start;
    for await (const chunk of body) {
      if (position + chunk.length > transfer.size) throw wrongSize(transfer);
      for (let done = 0; done < chunk.length; ) {
        done += (await file.write(chunk, done, chunk.length - done, position + done).catch(unwritable)).bytesWritten;
      }
      position += chunk.length;
      transfer.onBytes(position);
    }
    if (position < transfer.size) throw new Error("the connection closed early");
    await file.sync().catch(unwritable);
  } finally {
    await file.close();
  }
}

async function attempt(client: HubClient, transfer: Transfer, offset: number): Promise<void> {
  const { statusCode, headers, body } = await client.get(transfer.url, offset, transfer.signal);
  // Reading the body reports its errors. Without a listener, one that comes before or after would end the process.
  body.on("error", () => undefined);
  try {
    const start = statusCode === 206 ? Number(/^bytes (\d+)-/.exec(String(headers["content-range"]))?.[1]) : 0;
    const resumable = statusCode !== 416 && start <= offset;
    if (!resumable && offset > 0) {
      await rm(transfer.partial, { force: true });
      return await attempt(client, transfer, 0);
    }
    if (!resumable || (statusCode !== 200 && statusCode !== 206)) {
      throw new Refusal(statusCode, String(headers["retry-after"]));
    }
    if (statusCode === 200 && Number(headers["content-length"] ?? transfer.size) !== transfer.size) {
      throw wrongSize(transfer);
    }
    await save(body, start, transfer);
  } finally {
    body.destroy();
  }
}

/** What to do about an error that trying again cannot mend, or undefined if it may pass. */
function remedyFor(error: unknown): string | undefined {
  if (error instanceof Refusal) {
    const passing = error.status === 408 || error.status === 429 || error.status >= 500;
    return passing ? undefined : (ADVICE[error.status] ?? "Check HF_ENDPOINT and any proxy");
  }
  const untrusted = /CERT|UNABLE_TO_VERIFY/.test(String(systemCode(error)));
  return untrusted ? "If your network has its own certificate authority, set NODE_EXTRA_CA_CERTS" : undefined;
}

/** Brings the partial file to its full size, resuming for as long as attempts make progress. */
export async function complete(client: HubClient, transfer: Transfer): Promise<void> {
  const { url, partial, size, signal } = transfer;
  let furthest = await bytesIn(partial);
  let idle = 0;
  for (let offset = furthest; offset < size; offset = await bytesIn(partial)) {
    transfer.onBytes(offset);
    try {
      return await attempt(client, transfer, offset);
    } catch (error) {
      signal?.throwIfAborted();
      if (error instanceof CutlineError) throw error;
      const reached = await bytesIn(partial);
      idle = reached > furthest ? 0 : idle + 1;
      furthest = Math.max(furthest, reached);
      const remedy = remedyFor(error);
      if (remedy || idle === MAX_IDLE_ATTEMPTS) {
        const advice = remedy ?? "Check the network, HF_ENDPOINT and HTTPS_PROXY and run again to resume";
        const message = `Cannot download ${url}: ${messageOf(error) || systemCode(error)}. ${advice}, ${WORK_OFFLINE}`;
        throw new CutlineError("download_failed", message, { cause: error });
      }
      const backOff = idle === 0 ? 0 : FIRST_PAUSE_MS * 2 ** (idle - 1);
      const pause = Math.min(Math.max(backOff, error instanceof Refusal ? error.retryAfterMs : 0), MAX_PAUSE_MS);
      await sleep(pause, undefined, { signal }).catch(() => signal?.throwIfAborted());
    }
  }
}
