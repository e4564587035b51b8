import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import type { PinnedRepo } from "../../../src/models/hub/files.js";

export const FILE = "model.safetensors";
export const CONTENT = randomBytes(200_000);
export const PIN: PinnedRepo = {
  repo: "acme/tiny",
  revision: "0123abcd",
  files: { [FILE]: { size: CONTENT.length, sha256: createHash("sha256").update(CONTENT).digest("hex") } },
};

export type Reply = (request: IncomingMessage, response: ServerResponse) => void;

export interface Loopback {
  url: string;
  server: Server;
  requests: IncomingMessage[];
  ranges: () => (string | undefined)[];
}

/** Answers as the hub does, but sends at most `limit` bytes and then falls silent. */
export function sending(limit = CONTENT.length): Reply {
  return (request, response) => {
    const range = /(\d+)-(\d+)?/.exec(request.headers.range ?? "");
    const [start, last] = [Number(range?.[1] ?? 0), Number(range?.[2] ?? CONTENT.length - 1)];
    if (range) response.setHeader("content-range", `bytes ${start}-${last}/${CONTENT.length}`);
    response.writeHead(range ? 206 : 200, { "content-length": last + 1 - start });
    if (start + limit > last) response.end(CONTENT.subarray(start, last + 1));
    else response.write(CONTENT.subarray(start, start + limit));
  };
}

export function answering(status: number, headers: Record<string, string> = {}, body: string | Buffer = ""): Reply {
  return (_, response) => response.writeHead(status, headers).end(body);
}

/** A server for the length of one test, which gives each reply in turn and then repeats the last. */
export async function listen(...replies: Reply[]): Promise<Loopback> {
  const requests: IncomingMessage[] = [];
  const server = createServer((request, response) => {
    replies[Math.min(requests.push(request), replies.length) - 1](request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { url, server, requests, ranges: () => requests.map((request) => request.headers.range) };
}

/** Starts a server and makes it the hub, with none of the developer's own settings left in the environment. */
export async function startHub(...replies: Reply[]): Promise<Loopback> {
  const hub = await listen(...replies);
  for (const name of Object.keys(process.env)) {
    if (/^(HF_|CUTLINE_)|_proxy$/i.test(name)) vi.stubEnv(name, undefined);
  }
  vi.stubEnv("HF_ENDPOINT", hub.url);
  onTestFinished(() => void vi.unstubAllEnvs());
  return hub;
}

export async function temporaryFolder(): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), "cutline hub é "));
  onTestFinished(() => rm(folder, { recursive: true, force: true }));
  return folder;
}

export function cachedFile(cacheDir: string): string {
  return join(cacheDir, "hub", PIN.repo, PIN.revision, FILE);
}
