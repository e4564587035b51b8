import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { resolve } from "node:path";

export interface Ended {
  code: number | null;
  stdout: string;
  stderr: string;
}

/** Starts the built command, as a user would. */
export function start(...args: string[]): { child: ChildProcessWithoutNullStreams; ended: Promise<Ended> } {
  const child = spawn(process.execPath, [resolve("dist/cli/main.js"), ...args]);
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (text) => {
      output[name] += text;
    });
  }
  return { child, ended: new Promise((done) => child.on("close", (code) => done({ code, ...output }))) };
}

export function cutline(...args: string[]): Promise<Ended> {
  const { child, ended } = start(...args);
  child.stdin.end();
  return ended;
}

export function jsonLines(text: string): Record<string, unknown>[] {
  return text
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
}
