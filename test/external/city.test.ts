import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { useBrowser } from "../support/browser.ts";
import { editRows, readJson, scratch, soda } from "../support/files.ts";

const { report } = useBrowser();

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
  const page = await report([out]);
  const figure = (title: string) => page.locator("figure", { hasText: title }).first();
  for (const title of ["True map", "Probed map"])
    expect(await figure(title).locator("[aria-label=dot] > *").count()).toBe(128);
  expect(await figure("Training routes").locator("[aria-label=rect] > *").count()).toBeGreaterThan(
    50,
  );
  expect(await page.locator("main").innerText()).toContain("0.125 (1.00)");
  expect(await page.locator(".gallery .stages dd").allInnerTexts()).toEqual([reply]);
  await page.getByLabel("Routes", { exact: true }).selectOption({ index: 10 });
  expect(await page.locator(".gallery .stages dt").allInnerTexts()).toEqual(["Given", "Reply"]);
});
