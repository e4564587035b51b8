// serve.ts's probe of /health, in a process of its own so that the clients' work is not in its times.
import { setTimeout as sleep } from "node:timers/promises";

export interface Probe {
  readonly milliseconds: number;
  /** How many requests the server held. */
  readonly held: number;
}

async function probe(): Promise<Probe> {
  const start = performance.now();
  const { queue } = JSON.parse(await (await fetch(`${process.argv[2]}/health`)).text());
  return { milliseconds: performance.now() - start, held: queue.running + queue.waiting };
}

// The first call also loads this process's HTTP client.
await probe();
while (process.connected) {
  process.send?.(await probe(), () => undefined);
  await sleep(100);
}
