// Peak memory of a bulk run with compact, and of its repeat. Linux only.
// Usage: tsx bench/memory.ts PHOTOS COUNT... [--threads N] [--stand-in]
// Each run gets one folder of COUNT of the JPEGs in PHOTOS, repeated if need be. --stand-in measures the bookkeeping alone.
import { spawn } from "node:child_process";
import { copyFileSync, linkSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";

const POLL_MS = 50;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { threads: { type: "string" }, "stand-in": { type: "boolean" } },
});
const [source, ...counts] = positionals;
if (counts.length === 0) throw new Error("Usage: memory.ts PHOTOS COUNT... [--threads N] [--stand-in]");
const photos = readdirSync(source).filter((name) => /\.jpe?g$/i.test(name));

function procFile(pid: number, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, "utf8");
  } catch {
    return "";
  }
}

/** Notes the kernel's own high-water mark, in MB, for a process and its descendants. */
function notePeaks(pid: number, peaks: Map<number, number>): void {
  const kib = /^VmHWM:\s*(\d+)/m.exec(procFile(pid, "status"))?.[1];
  if (kib) peaks.set(pid, (Number(kib) * 1024) / 1e6);
  for (const child of procFile(pid, `task/${pid}/children`).match(/\d+/g) ?? []) notePeaks(Number(child), peaks);
}

async function measure(folder: string, out: string): Promise<Record<string, number>> {
  const threads = values.threads ? ["--threads", values.threads] : [];
  const command = values["stand-in"]
    ? ["--import", "tsx", "bench/memory-stand-in.ts", folder, out]
    : ["dist/cli/main.js", "caption", folder, "--model", "compact", "--out", out, ...threads];
  const began = performance.now();
  const child = spawn(process.execPath, command, { stdio: ["ignore", "ignore", "inherit"] });
  const pid = child.pid as number;
  const peaks = new Map<number, number>();
  const poll = setInterval(() => notePeaks(pid, peaks), POLL_MS);
  const code = await new Promise((done) => child.on("exit", done));
  clearInterval(poll);
  if (code !== 0) throw new Error(`The run ended with code ${code}`);
  return {
    seconds: Math.round((performance.now() - began) / 100) / 10,
    "command, MB": Math.round(peaks.get(pid) ?? Number.NaN),
    children: peaks.size - 1,
    "all, MB": Math.round([...peaks.values()].reduce((sum, peak) => sum + peak, 0)),
  };
}

const rows: object[] = [];
for (const images of counts.map(Number)) {
  const scratch = mkdtempSync(join(tmpdir(), "cutline-memory-"));
  const [folder, out] = [join(scratch, "photos"), join(scratch, "out.jsonl")];
  try {
    mkdirSync(folder);
    const nameOf = (i: number): string => join(folder, `${i}.jpg`);
    for (let i = 0; i < images; i++) {
      if (i < photos.length) copyFileSync(join(source, photos[i]), nameOf(i));
      else linkSync(nameOf(i % photos.length), nameOf(i));
    }
    for (const run of ["fresh", "repeat"]) rows.push({ images, run, ...(await measure(folder, out)) });
    const lines = readFileSync(out, "utf8").split("\n").length - 1;
    if (lines !== images) throw new Error(`Expected ${images} lines, got ${lines}`);
  } finally {
    rmSync(scratch, { recursive: true });
  }
}
console.table(rows);
