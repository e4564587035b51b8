import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { chmodSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { globSync } from "tinyglobby";
import { withLock } from "../src/models/hub/lock.js";

const COMPILER = "node_modules/typescript/bin/tsc";
const STAGING = "dist/.staging";
const FINGERPRINT = "dist/.fingerprint";
const COMMAND = "dist/cli/main.js";

function fingerprint(): string {
  const hash = createHash("sha256");
  const inputs = globSync(["src/**", "tsconfig*.json", "package*.json", "scripts/build.ts"]).sort();
  for (const path of inputs) hash.update(`\0${path}\0`).update(readFileSync(path));
  return hash.digest("hex");
}

/** The declarations name Node's globals, and a consumer's compiler loads no package of types unless it is asked to. */
function referenceNodeTypes(path: string): void {
  writeFileSync(path, `/// <reference types="node" />\n${readFileSync(path, "utf8")}`);
}

/** Replaces dist/ a whole file at a time, so that a test run which is using it never finds a file missing or cut. */
function publish(): void {
  const built = new Set(globSync("**", { cwd: STAGING }));
  for (const file of built) {
    const target = join("dist", file);
    mkdirSync(dirname(target), { recursive: true });
    if (target === join(COMMAND)) chmodSync(join(STAGING, file), 0o755);
    renameSync(join(STAGING, file), target);
  }
  for (const file of globSync("**", { cwd: "dist" })) {
    if (!built.has(file)) rmSync(join("dist", file));
  }
}

/** npm runs this before `npx cutline` and `npm pack` too, so it does nothing when the sources are unchanged. */
function build(): void {
  const sources = fingerprint();
  if (existsSync(COMMAND) && existsSync(FINGERPRINT) && readFileSync(FINGERPRINT, "utf8") === sources) return;
  rmSync(STAGING, { recursive: true, force: true });
  const compile = [COMPILER, "-p", "tsconfig.build.json", "--outDir", STAGING];
  if (spawnSync(process.execPath, compile, { stdio: "inherit" }).status !== 0) {
    process.exitCode = 1;
    return;
  }
  referenceNodeTypes(join(STAGING, "index.d.ts"));
  publish();
  rmSync(STAGING, { recursive: true });
  writeFileSync(FINGERPRINT, sources);
}

await withLock(STAGING, build);
