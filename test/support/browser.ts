import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { type Browser, type BrowserContextOptions, chromium } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { scratch, soda } from "./files.ts";

/** One Chromium for a test file. A page fails its test if a script of it throws. */
export function useBrowser() {
  let browser: Browser;
  beforeAll(async () => {
    const args = ["--enable-unsafe-swiftshader"];
    browser = await chromium.launch({ executablePath: "/usr/bin/chromium", args });
  }, 120_000);
  afterAll(() => browser.close());

  async function visit(url: string, { webGl = true, ...options }: Visit = {}) {
    const page = await browser.newPage(options);
    const errors: unknown[] = [];
    page.on("pageerror", (error) => errors.push(error));
    onTestFinished(async () => {
      await page.close();
      expect(errors).toEqual([]);
    });
    if (!webGl) await page.addInitScript("HTMLCanvasElement.prototype.getContext = () => null");
    await page.goto(url);
    return page;
  }

  async function report(folders: string[], options?: Visit) {
    const out = join(scratch(), "r.html");
    const { status, stderr } = await soda(["report", ...folders, "--out", out]);
    expect(status, stderr).toBe(0);
    return visit(pathToFileURL(out).href, options);
  }
  return { visit, report };
}

type Visit = BrowserContextOptions & { webGl?: boolean };
