import { RequestError } from "../request.js";
import { type Caption, fetchCaption } from "./api.js";
import { connect } from "./connection.js";
import { type Job, jobsOf } from "./jobs.js";
import { getState, setState, subscribe } from "./store.js";

const DEBOUNCE_MS = 250;

/** At most two: one that a person waits for, and one from before. The rest wait here, not in the server's queue. */
const running = new Map<string, AbortController>();

async function pause(ms: number, signal: AbortSignal): Promise<void> {
  await new Promise((resolve) => setTimeout(resolve, ms));
  signal.throwIfAborted();
}

async function askPatiently(job: Job, signal: AbortSignal): Promise<Caption> {
  if (job.urgent) await pause(DEBOUNCE_MS, signal);
  for (;;) {
    try {
      return await fetchCaption(job.photo, job.fields, signal, job.draft);
    } catch (error) {
      if (!(error instanceof RequestError) || error.retryAfter === undefined) throw error;
      setState({ delay: error.message });
      await pause(error.retryAfter * 1000, signal);
    }
  }
}

async function run(job: Job): Promise<void> {
  const controller = new AbortController();
  const { signal } = controller;
  running.set(job.id, controller);
  try {
    job.done(await askPatiently(job, signal));
  } catch (cause) {
    const error = cause instanceof RequestError ? cause : new RequestError("server_error", String(cause));
    // If the server is gone or locked, that aborts every job, and they are asked again when it is back.
    if (["unreachable", "unauthorized"].includes(error.code)) await connect();
    if (!signal.aborted) job.fail(error);
  }
  if (running.get(job.id) === controller) running.delete(job.id);
  setState({ delay: undefined });
}

function abort(id: string): void {
  running.get(id)?.abort();
  running.delete(id);
}

function reconcile(): void {
  const jobs = jobsOf(getState());
  const wanted = new Set(jobs.map(({ id }) => id));
  for (const id of running.keys()) if (!wanted.has(id)) abort(id);
  const [first] = jobs;
  if (!first || running.has(first.id) || (running.size > 0 && !first.urgent)) return;
  for (const id of [...running.keys()].slice(1)) abort(id);
  void run(first);
}

/** Keeps the requests in step with the state. One that it no longer calls for is aborted, so no stale answer lands. */
export function startScheduler(): void {
  subscribe(reconcile);
}
