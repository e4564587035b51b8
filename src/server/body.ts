import type { Readable } from "node:stream";
import { Refusal } from "./errors.js";

export interface BodyLimits {
  readonly bytes: number;
  /** The longest pause in an upload. */
  readonly stallMs: number;
  readonly totalMs: number;
}

export const UPLOAD_TIMES = { stallMs: 10_000, totalMs: 120_000 } as const;

/** Chunks are copied into blocks of this size, since a million one-byte chunks would each cost far more than a byte. */
const BLOCK_BYTES = 64 * 1024;

export function checkLength(length: number, limit: number): void {
  if (length > limit) throw tooLarge(limit);
}

function tooLarge(limit: number): Refusal {
  return new Refusal(413, "image_too_large", `The request is over this server's limit of ${limit / 2 ** 20} MiB`);
}

/** Collects a body, and gives up on one that is too long or too slow. The stream stays open, to carry the refusal. */
export async function readBody(
  stream: Readable,
  { bytes, stallMs, totalMs }: BodyLimits,
  signal: AbortSignal,
): Promise<Uint8Array<ArrayBuffer>> {
  signal.throwIfAborted();
  const blocks: Buffer[] = [];
  let length = 0;
  await new Promise<void>((resolve, reject) => {
    const late = (cause: string): void => end(new Refusal(408, "upload_timeout", `The upload ${cause}`));
    const stall = setTimeout(late, stallMs, `stood still for ${stallMs / 1000} seconds`);
    const total = setTimeout(late, totalMs, `took more than ${totalMs / 1000} seconds`);
    const abort = (): void => end(signal.reason);
    function take(chunk: Buffer): void {
      stall.refresh();
      if (length + chunk.length > bytes) end(tooLarge(bytes));
      else length = append(blocks, length, chunk);
    }
    function end(error?: unknown): void {
      clearTimeout(stall);
      clearTimeout(total);
      signal.removeEventListener("abort", abort);
      stream.off("data", take).off("end", end);
      if (error) reject(error);
      else resolve();
    }
    signal.addEventListener("abort", abort);
    stream.on("data", take).on("end", end);
  });
  // Not Buffer.concat, whose small results share their memory and so cannot move to another thread.
  const body = new Uint8Array(length);
  for (const [index, block] of blocks.entries()) block.copy(body, index * BLOCK_BYTES);
  return body;
}

/** Gives the new length. */
function append(blocks: Buffer[], length: number, chunk: Buffer): number {
  for (let done = 0; done < chunk.length; ) {
    const offset = (length + done) % BLOCK_BYTES;
    if (offset === 0) blocks.push(Buffer.allocUnsafe(BLOCK_BYTES));
    done += chunk.copy(blocks[blocks.length - 1], offset, done);
  }
  return length + chunk.length;
}
