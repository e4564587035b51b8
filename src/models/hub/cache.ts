import { homedir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";

function platformCache(): string {
  const { XDG_CACHE_HOME, LOCALAPPDATA } = process.env;
  if (XDG_CACHE_HOME && isAbsolute(XDG_CACHE_HOME)) return XDG_CACHE_HOME;
  if (process.platform === "win32") return LOCALAPPDATA || join(homedir(), "AppData", "Local");
  return process.platform === "darwin" ? join(homedir(), "Library", "Caches") : join(homedir(), ".cache");
}

/** The folder for everything that can be downloaded or computed again. It may not exist yet. */
export function cacheRoot(cacheDir?: string): string {
  return resolve(cacheDir || process.env.CUTLINE_CACHE || join(platformCache(), "cutline"));
}
