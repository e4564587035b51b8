import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import axe from "axe-core";
import { type Browser, type BrowserContextOptions, chromium, type Page } from "playwright-core";
import { describe, test } from "vitest";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "chrome.exe"];
const USUAL_PLACES = [
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
  "/Applications/Chromium.app/Contents/MacOS/Chromium",
  "/opt/google/chrome/chrome",
  "/snap/bin/chromium",
  "C:\\Program Files\\Google\\Chrome\\Application\\chrome.exe",
  "C:\\Program Files (x86)\\Microsoft\\Edge\\Application\\msedge.exe",
];
const MISSING = "No Chromium or Chrome was found. Install one, or set CHROMIUM to its path.";
const PATIENCE_MS = 120_000;
/** The address bar's two popups take a second to load in every window. */
const POPUPS = ["WebUIOmniboxPopup", "WebUIOmniboxAimPopup"];
/** A second --disable-features replaces Playwright's, so these repeat what keeps it in control and off the network. */
const PLAYWRIGHT_DISABLES = `AvoidUnnecessaryBeforeUnloadCheckSync DestroyProfileOnBrowserClose PaintHolding
  ThirdPartyStoragePartitioning AvoidCorsURLLoaderRestartOnRedirect HttpsUpgrades HttpsFirstBalancedModeAutoEnable
  LensOverlay MediaRouter OptimizationHints NetworkTimeServiceQuerying AimEnabled PreconnectToSearch`.split(/\s+/);

const onPath = (process.env.PATH ?? "").split(delimiter).flatMap((folder) => NAMES.map((name) => join(folder, name)));
const executablePath = process.env.CHROMIUM || [...onPath, ...USUAL_PLACES].find((path) => existsSync(path));

/** `describe` for tests that need a browser. With none they fail under CI, and are skipped loudly elsewhere. */
export function describeInBrowser(name: string, body: () => void) {
  if (executablePath) return describe(name, body);
  if (process.env.CI) {
    return test(name, () => {
      throw new Error(MISSING);
    });
  }
  process.stderr.write(`\n*** SKIPPED the browser tests of "${name}". ${MISSING} ***\n\n`);
  return describe.skip(name, body);
}

export function launchBrowser(): Promise<Browser> {
  const args = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"];
  const features = `--disable-features=${[...POPUPS, ...PLAYWRIGHT_DISABLES]}`;
  return chromium.launch({ executablePath, args: [...args, features] });
}

export interface Visit {
  page: Page;
  /** Uncaught errors, console errors and requests to other origins. A request that failed or got a 4xx is not one. */
  faults: string[];
}

/** Opens `url` in a fresh profile, which closes with `page.context().close()`. `prepare` runs before the page loads. */
export async function visit(
  browser: Browser,
  url: string,
  options: BrowserContextOptions = {},
  prepare?: (page: Page) => Promise<unknown>,
): Promise<Visit> {
  // With no GPU, an animation takes the core from the model that the page is waiting for.
  const usual = { viewport: { width: 1280, height: 800 }, reducedMotion: "reduce" } as const;
  const context = await browser.newContext({ ...usual, ...options });
  context.setDefaultTimeout(PATIENCE_MS);
  const page = await context.newPage();
  const faults: string[] = [];
  page.on("pageerror", (error) => faults.push(String(error)));
  page.on("console", (message) => {
    if (message.type() === "error" && !message.text().startsWith("Failed to load")) faults.push(message.text());
  });
  page.on("request", (request) => {
    const target = new URL(request.url());
    if (target.protocol !== "data:" && target.origin !== new URL(url).origin) faults.push(`requested ${target}`);
  });
  await prepare?.(page);
  await page.goto(url);
  return { page, faults };
}

/** One line for each element that breaks one of axe's rules. */
export async function axeViolations(page: Page): Promise<string[]> {
  if (await page.evaluate("typeof axe === 'undefined'")) await page.evaluate(axe.source);
  const { violations } = await page.evaluate<axe.AxeResults>(
    "axe.run(document, { preload: false, resultTypes: ['violations'] })",
  );
  return violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.target} ${node.failureSummary}`));
}

/** How many pixels the page can be scrolled sideways. */
export function sidewaysScroll(page: Page): Promise<number> {
  return page.evaluate(
    `Math.max(...[...document.querySelectorAll("html, .scroller, .panel")].map((box) => box.scrollWidth - box.clientWidth))`,
  );
}
