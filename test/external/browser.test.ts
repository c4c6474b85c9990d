import { appendFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { type Browser, chromium } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { runMaze } from "../../src/index.ts";
import { eventually } from "../support/broker.ts";
import { match } from "../support/chess.ts";
import {
  editRows,
  MAZE_MODEL,
  readJson,
  readLines,
  scratch,
  scratchFile,
  soda,
  startSoda,
} from "../support/files.ts";
import { serve } from "../support/http.ts";

let browser: Browser;
beforeAll(async () => {
  browser = await chromium.launch({ executablePath: "/usr/bin/chromium" });
});
afterAll(() => browser.close());

async function visit(url: string) {
  const page = await browser.newPage();
  const errors: unknown[] = [];
  page.on("pageerror", (error) => errors.push(error));
  onTestFinished(async () => {
    await page.close();
    expect(errors).toEqual([]);
  });
  await page.goto(url);
  return page;
}

async function report(...folders: string[]) {
  const out = join(scratch(), "r.html");
  const { status, stderr } = await soda(["report", ...folders, "--out", out]);
  expect(status, stderr).toBe(0);
  return visit(pathToFileURL(out).href);
}

test("a maze report opens on a failure, and steps to where the refused action would have gone", async () => {
  const { folder } = await runMaze({ trials: 30, temperature: 2.2, out: scratch() });
  const steps = readLines(folder, "steps.jsonl");
  const refused = steps.find((step) => step.attempted && step.step > 0);
  const page = await report(folder);
  const firstFailure = readLines(folder, "episodes.jsonl").find(
    ({ outcome }) => outcome !== "success",
  );
  expect(await page.textContent(".player h2")).toBe(
    `Episode ${firstFailure.episode}: ${firstFailure.outcome}`,
  );
  expect(await page.textContent("main")).toMatch(/Solver100.0%.*Random.*Paper, SODA-4B90%/);
  expect(await page.locator(".charts svg").count()).toBe(4);

  await page.fill("input", String(refused.episode));
  await page.click("h1");
  expect(await page.locator(".board text", { hasText: "✕" }).count()).toBe(0);
  for (let i = 0; i < refused.step; i++) await page.keyboard.press("ArrowRight");
  expect(await page.textContent(".verdict")).toContain(refused.rejection.message);
  const [row, col] = refused.attempted
    .match(/\d+/g)
    .map((n: string) => Math.min(5, Number(n)) + 0.5);
  expect([await page.getAttribute(".cross", "y"), await page.getAttribute(".cross", "x")]).toEqual([
    `${row}`,
    `${col}`,
  ]);
  expect(await page.textContent("details")).toContain(refused.prompt.at(-1).content);

  await page.fill("input", "");
  for (const _ of ["up", "down"]) await page.click("th button:has-text('Episode')");
  expect(await page.textContent(".episodes td")).toBe("29");
  await page.setViewportSize({ width: 360, height: 700 });
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(360);
});

test("a chess report steps to the illegal move that forfeits", async () => {
  let call = 0;
  const model = await serve((request, response) => {
    // The first call is the check before the run.
    const content = `Observe: all is well\nAct: ${++call <= 2 ? "e2e4" : "a1a5"}`;
    const chunk = { choices: [{ delta: { content }, finish_reason: "stop" }] };
    request.resume();
    response
      .setHeader("content-type", "text/event-stream")
      .end(`data: ${JSON.stringify(chunk)}\n\n`);
  });
  const { out } = await match({
    model,
    serverModel: "m",
    games: 1,
    openings: "none",
    baseline: true,
  });
  const page = await report(out);
  expect(await page.locator(".board text", { hasText: /[♚-♟]/ }).count()).toBe(32);
  expect(await page.textContent(".verdict")).toBe("e2e4 was carried out");
  expect(await page.textContent(".stages")).toBe("Observeall is wellActe2e4");
  await page.keyboard.press("End");
  expect(await page.textContent(".verdict")).toMatch(/^Refused \(illegal_move\): a1a5/);
  expect(await page.getAttribute(".cross", "y")).toBe("3.5");
  expect(await page.textContent("main")).toMatch(/Random100.0%.*Paper, SODA-14B/);
});

test("markup stays text, an unfinished run reports, and runs are paired", async () => {
  const markup = "</script><img src=x onerror=document.title=1><!--";
  const settings = { map: scratchFile("<img src=x>.txt", "AOT"), policy: "solver" } as const;
  const [one, two] = [join(scratch(), "<i>one"), scratch()];
  for (const out of [one, two]) await runMaze({ ...settings, out });
  editRows(one, "steps.jsonl", { reply: markup });
  writeFileSync(
    join(one, "run.json"),
    JSON.stringify({ ...readJson(one, "run.json"), plannedEpisodes: 2 }),
  );
  rmSync(join(one, "summary.json"));
  appendFileSync(join(one, "steps.jsonl"), '{"episode":1,');
  const page = await report(one, two);
  const text = await page.textContent("main");
  for (const part of [
    markup,
    "<img src=x>.txt",
    "Each run minus <i>one",
    "is unfinished",
    "left out: 1",
  ])
    expect(text).toContain(part);
  expect(text).toMatch(/10.0 \[-\d/);
  expect(await page.locator("img, i").count()).toBe(0);
});

test("the live page shows the run and stops it, and another page cannot", async () => {
  const out = scratch();
  const { output, done, child } = startSoda([
    "maze",
    "--model",
    MAZE_MODEL,
    "--watch",
    "--real-time",
    "--out",
    out,
  ]);
  await eventually(() => expect(output.stderr).toMatch(/Watch it at \S+\n/));
  const url = /Watch it at (\S+)/.exec(output.stderr)![1];

  const other = await visit(await serve((_, response) => response.end("another site")));
  const answered = other.waitForResponse(`${url}stop`);
  await other.evaluate((to) => void fetch(to, { method: "POST", mode: "no-cors" }), `${url}stop`);
  expect((await answered).status()).toBe(403);
  expect((await fetch(new URL("/stop", url), { method: "POST" })).status).toBe(403);

  const page = await visit(url);
  await page.waitForSelector(".live .stages :text('Orient')");
  const pose = await page.getAttribute(".links", "points");
  await expect
    .poll(() => page.getAttribute(".links", "points"), { timeout: 20_000 })
    .not.toBe(pose);
  expect(child.exitCode).toBeNull();
  await page.click("text=Stop the run");
  expect((await done).status).toBe(130);
  expect(readJson(out, "summary.json").status).toBe("aborted");
  expect(output.stderr).toContain("stopped by the live page");
});

test("a route report draws the network and the route, with names as text", async () => {
  const out = scratch();
  const trips = scratchFile("t.txt", "A -> <img src=x> -> C\nC -> D\n");
  expect((await soda(["route", trips, "--from", "A", "--to", "C", "--out", out])).status).toBe(0);
  const page = await report(out);
  expect(await page.textContent(".verdict")).toBe("A → <img src=x> → C");
  const count = (mark: string) => page.locator(`[aria-label=${mark}] > *`).count();
  expect(await Promise.all(["dot", "link", "arrow"].map(count))).toEqual([4, 3, 2]);
});
