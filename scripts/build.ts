import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { chmodSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { globSync } from "tinyglobby";
import { withLock } from "../src/models/hub/lock.js";

const COMPILER = "node_modules/typescript/bin/tsc";
const STAGING = "dist/.staging";
const SETTINGS = ["tsconfig*.json", "package*.json", "scripts/*.ts"];

/** A share of dist/ that is rebuilt on its own. */
interface Part {
  readonly name: string;
  readonly sources: string;
  /** The files of dist/ that it makes. */
  readonly outputs: string[];
  /** One of them, whose absence shows that dist/ was cleared. */
  readonly witness: string;
  /** Builds into STAGING. Gives the files that it read besides `sources`, or undefined if it failed. */
  make(): Promise<string[] | undefined>;
}

const PARTS: Part[] = [
  { name: "node", sources: "src/**", outputs: ["**", "!studio/**"], witness: "cli/main.js", make: compile },
  { name: "studio", sources: "studio/**", outputs: ["studio/**"], witness: "studio/index.html", make: bundle },
];

async function compile(): Promise<string[] | undefined> {
  const command = [COMPILER, "-p", "tsconfig.build.json", "--outDir", STAGING];
  if (spawnSync(process.execPath, command, { stdio: "inherit" }).status !== 0) return undefined;
  referenceNodeTypes(join(STAGING, "index.d.ts"));
  chmodSync(join(STAGING, "cli/main.js"), 0o755);
  return [];
}

async function bundle(): Promise<string[]> {
  const { bundleStudio } = await import("./bundle-studio.js");
  return bundleStudio(join(STAGING, "studio"));
}

/** The declarations name Node's globals, and a consumer's compiler loads no package of types unless it is asked to. */
function referenceNodeTypes(path: string): void {
  writeFileSync(path, `/// <reference types="node" />\n${readFileSync(path, "utf8")}`);
}

function fingerprint(patterns: string[]): string {
  const hash = createHash("sha256");
  for (const path of globSync(patterns).sort()) hash.update(`\0${path}\0`).update(readFileSync(path));
  return hash.digest("hex");
}

/** Replaces files whole, one at a time, so that a test run which is using dist/ never finds one missing or cut. */
function publish({ outputs }: Part): void {
  const built = new Set(globSync("**", { cwd: STAGING }));
  for (const file of built) {
    const target = join("dist", file);
    mkdirSync(dirname(target), { recursive: true });
    renameSync(join(STAGING, file), target);
  }
  for (const file of globSync(outputs, { cwd: "dist" })) {
    if (!built.has(file)) rmSync(join("dist", file));
  }
}

/** npm runs this before `npx cutline` and `npm pack` too, so it does nothing when the sources are unchanged. */
async function build(part: Part): Promise<void> {
  const record = `dist/.fingerprint-${part.name}`;
  const own = fingerprint([part.sources, ...SETTINGS]);
  const stamp = (borrowed: string[]): string => [own + fingerprint(borrowed), ...borrowed].join("\n");
  const last = existsSync(record) ? readFileSync(record, "utf8") : "";
  if (existsSync(join("dist", part.witness)) && last === stamp(last.split("\n").slice(1))) return;
  rmSync(STAGING, { recursive: true, force: true });
  const borrowed = await part.make();
  if (!borrowed) {
    process.exitCode = 1;
    return;
  }
  publish(part);
  rmSync(STAGING, { recursive: true });
  writeFileSync(record, stamp(borrowed));
}

await withLock(STAGING, async () => {
  for (const part of PARTS) await build(part);
});
