import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import axe from "axe-core";
import { type Browser, type BrowserContextOptions, chromium, type Page } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { afterFile } from "./after-file.js";

const executablePath = (process.env.PATH ?? "")
  .split(delimiter)
  .flatMap((folder) => ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)))
  .find(existsSync);

/** Tests that need a browser are skipped without one. */
export const hasChromium = executablePath !== undefined;
export const PHONE = { viewport: { width: 360, height: 740 } };

let browser: Promise<Browser> | undefined;

function launch() {
  const launching = chromium.launch({ executablePath, env: { PATH: process.env.PATH } });
  afterFile(async () => {
    browser = undefined;
    await (await launching).close();
  });
  return launching;
}

/** `requests` are all addresses asked for; `errors` are errors, dialogs and breaches of the content policy. */
export async function visit(url: string, options: BrowserContextOptions = {}) {
  browser ??= launch();
  const context = await (await browser).newContext({ viewport: { width: 1280, height: 800 }, ...options });
  onTestFinished(() => context.close());
  const page = await context.newPage();
  const requests: string[] = [];
  const errors: string[] = [];
  page.on("request", (request) => requests.push(request.url()));
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  page.on("dialog", (dialog) => {
    errors.push(`dialog: ${dialog.message()}`);
    return dialog.dismiss();
  });
  await page.goto(url);
  return { page, requests, errors };
}

/** Waits until the visible text of what `selector` finds holds `text`. */
export function sees(page: Page, selector: string, text: string) {
  const read = async () => (await page.locator(selector).filter({ visible: true }).allInnerTexts()).join("\n");
  return expect.poll(read, { timeout: 20_000, interval: 20 }).toContain(text);
}

export async function seriousFindings(page: Page) {
  if (!(await page.evaluate("'axe' in window"))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate<axe.AxeResults>(
    "axe.run({ preload: false, resultTypes: ['violations'] }).then(({ violations }) => ({ violations }))",
  );
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) =>
      nodes.slice(0, 3).map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`),
    );
}

export function sidewaysScroll(page: Page) {
  return page.evaluate<number>("document.documentElement.scrollWidth - document.documentElement.clientWidth");
}
