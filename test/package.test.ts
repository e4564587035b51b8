import { execFileSync, spawnSync } from "node:child_process";
import { mkdir, mkdtemp, readdir, readFile, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";

const manifest = JSON.parse(await readFile("package.json", "utf8"));
let consumer: string;
let installed: string;

/** Unpacks the tarball beside links to its declared dependencies alone, which needs no registry. */
beforeAll(async () => {
  consumer = await mkdtemp(join(tmpdir(), "cutline-consumer-"));
  installed = join(consumer, "node_modules", "cutline");
  await mkdir(installed, { recursive: true });
  execFileSync("npm", ["pack", "--silent", "--pack-destination", consumer]);
  const tarball = join(consumer, `cutline-${manifest.version}.tgz`);
  execFileSync("tar", ["-xzf", tarball, "-C", installed, "--strip-components=1"]);
  for (const name of Object.keys(manifest.dependencies)) {
    const link = join(consumer, "node_modules", name);
    await mkdir(dirname(link), { recursive: true });
    await symlink(resolve("node_modules", name), link);
  }
});

afterAll(() => rm(consumer, { recursive: true, force: true }));

function run(command: string, ...args: string[]) {
  const { status, stdout, stderr } = spawnSync(command, args, { cwd: consumer, encoding: "utf8" });
  return { status, stdout, stderr };
}

test("the package holds the licence and the build, and no sources or tests", async () => {
  const entries = await readdir(installed);
  expect(entries).toEqual(expect.arrayContaining(["LICENSE", "dist"]));
  expect(entries).not.toContain("src");
  expect(entries).not.toContain("test");
});

test("the package holds the studio, every file that its page names, and the licences of what it bundles", async () => {
  const studio = join(installed, "dist", "studio");
  const page = await readFile(join(studio, "index.html"), "utf8");
  const named = [...page.matchAll(/(?:src|href)="([^"]+)"/g)].map((match) => match[1]);
  const assets = (await readdir(join(studio, "assets"))).map((file) => `/assets/${file}`);
  expect(named).toContainEqual(expect.stringMatching(/\.js$/));
  expect(assets).toEqual(expect.arrayContaining(named));
  expect(await readFile(join(studio, "licenses.txt"), "utf8")).toMatch(/^preact\n\nThe MIT License/m);
});

test("the packed command is executable and knows its version", () => {
  const result = run(join(installed, manifest.bin.cutline), "--version");
  expect(result).toEqual({ status: 0, stdout: `${manifest.version}\n`, stderr: "" });
});

test("the packed library exports Captioner", () => {
  const script = 'import { Captioner } from "cutline"; console.log(typeof Captioner.load);';
  const result = run(process.execPath, "--input-type=module", "-e", script);
  expect(result).toEqual({ status: 0, stdout: "function\n", stderr: "" });
});

test("a strict consumer that checks library types compiles, and its mistakes are caught", async () => {
  const source = `
    import { Captioner } from "cutline";
    const captioner = await Captioner.load();
    export const text: string = (await captioner.caption("dog.jpg", { words: 12, mention: ["frisbee"] })).text;
    // @ts-expect-error
    await captioner.caption("dog.jpg", { neutral: 12 });`;
  await writeFile(join(consumer, "main.mts"), source);
  const flags = ["--strict", "--noEmit", "--skipLibCheck", "false", "--module", "nodenext", "--target", "es2022"];
  const result = run(process.execPath, resolve("node_modules/typescript/bin/tsc"), ...flags, "main.mts");
  expect(result).toEqual({ status: 0, stdout: "", stderr: "" });
});

test("the lock file names no registry, so it installs from whichever one the user has", async () => {
  expect(await readFile("package-lock.json", "utf8")).not.toContain('"resolved"');
});
