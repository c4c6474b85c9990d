import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { expect, onTestFinished, test } from "vitest";
import { editRows, readJson, scratch, soda } from "../support/files.ts";

test("a city report draws its maps, opens on a wrong route, and shows the reply as text", async () => {
  const out = scratch();
  await soda(["city", "eval", "--policy", "solver", "--pairs", "10", "--out", out]);
  const reply = "<img src=x></script> go north on r_1 for 2 km";
  editRows(out, "steps.jsonl", { reply });
  const predictions = Object.fromEntries(
    readJson(out, "city.json").pois.map(({ name, x, y }: any) => [name, [y, x]]),
  );
  const fit = { targets: { x: { mae: 1, r2: 0.125 } }, predictions };
  const side = { linear: fit, mlp: fit };
  const probes = { coordinates: { model: side, control: side } };
  writeFileSync(join(out, "probes.json"), JSON.stringify({ checkpoint: "m", probes }));
  const { status, stderr } = await soda(["report", out]);
  expect(status, stderr).toBe(0);

  const browser = await chromium.launch({ executablePath: "/usr/bin/chromium" });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  const errors: unknown[] = [];
  page.on("pageerror", (error) => errors.push(error));
  await page.goto(pathToFileURL(join(out, "report.html")).href);
  const figure = (title: string) => page.locator("figure", { hasText: title }).first();
  for (const title of ["True map", "Probed map"])
    expect(await figure(title).locator("[aria-label=dot] > *").count()).toBe(128);
  expect(await figure("Training routes").locator("[aria-label=rect] > *").count()).toBeGreaterThan(
    50,
  );
  expect(await page.locator("main").innerText()).toContain("0.125 (1.00)");
  expect(await page.locator(".stages dd").allInnerTexts()).toEqual([reply]);
  await page.getByLabel("Route", { exact: true }).selectOption({ index: 1 });
  expect(await page.locator(".stages dt").allInnerTexts()).toEqual(["Given", "Reply"]);
  expect(errors).toEqual([]);
});
