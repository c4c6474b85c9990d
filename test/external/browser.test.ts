import { appendFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runMaze } from "../../src/index.ts";
import { useBrowser } from "../support/browser.ts";
import { match } from "../support/chess.ts";
import { editRows, readJson, readLines, scratch, scratchFile, soda } from "../support/files.ts";
import { serve } from "../support/http.ts";

const { report } = useBrowser();
const CROSS = ".player .board text:text('✕')";

test("a maze report opens on a failure, links every step, and holds its charts to the data", async () => {
  const settings = { trials: 16, temperature: 2.2, maxTokens: 100, threads: 1 };
  const { folder } = await runMaze({ ...settings, out: scratch() });
  const steps = readLines(folder, "steps.jsonl");
  const refused = steps.find((step) => step.attempted && step.step > 0);
  const page = await report([folder], { viewport: { width: 360, height: 700 } });
  const failure = readLines(folder, "episodes.jsonl").find(({ outcome }) => outcome !== "success");
  expect(await page.textContent(".player h2")).toBe(
    `Episode ${failure.episode}: ${failure.outcome}`,
  );
  expect(await page.textContent("main")).toMatch(/Solver100.0%.*Random.*Paper, SODA-4B90%/);
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(360);

  await page.fill("input", String(refused.episode));
  await page.click(".episodes td");
  expect(Math.abs((await page.locator(".player").boundingBox())!.y)).toBeLessThan(50);
  await page.getByLabel("First step").click();
  expect(await page.locator(CROSS).count()).toBe(0);
  for (let i = 0; i < refused.step; i++) await page.keyboard.press("ArrowRight");
  expect(await page.evaluate("document.activeElement.ariaLabel")).toBe("First step");
  expect(page.url()).toContain(`#episode=${refused.episode}&step=${refused.step}&filter=`);
  await page.reload();
  expect(await page.textContent(".verdict")).toContain(refused.rejection.message);
  const aim = refused.attempted.match(/\d+/g).map((n: string) => `${Math.min(5, +n) + 0.5}`);
  expect([await page.getAttribute(CROSS, "y"), await page.getAttribute(CROSS, "x")]).toEqual(aim);
  expect(await page.textContent(".player details")).toContain(refused.prompt.at(-1).content);

  await page.fill("input", "");
  for (const _ of ["up", "down"]) await page.click("th button:has-text('Episode')");
  expect(await page.textContent(".episodes td")).toBe("15");

  const chart = (title: string) => page.locator(".charts figure", { hasText: title });
  const bars = await chart("Step latency").locator("a title").allTextContents();
  expect(bars.reduce((sum, title) => sum + Number.parseInt(title, 10), 0)).toBe(steps.length);
  for (const title of ["Timeline", "Reply tokens"])
    expect(await chart(title).locator("a circle").count()).toBe(steps.length);
  const msOf = ({ latencyMs }: any) => latencyMs.observe + latencyMs.orient + latencyMs.decide;
  const slowest = steps.reduce((a, b) => (msOf(b) > msOf(a) ? b : a));
  await chart("Step latency").locator("a rect").last().click();
  await expect.poll(() => page.textContent(".position")).toContain(`Step ${slowest.step} (`);
  expect(await page.textContent(".player h2")).toContain(`Episode ${slowest.episode}:`);
  const solved = readJson(folder, "summary.json").outcomes.success;
  await chart("Outcomes").locator("a rect[fill*=blue]").click();
  await expect.poll(() => page.textContent(".episodes .note")).toMatch(new RegExp(`of ${solved}$`));
});

test("a refusal that a guard recovered is found and drawn", async () => {
  const map = scratchFile("m.txt", "AOT");
  const { folder } = await runMaze({ map, policy: "solver", out: scratch() });
  const [{ prompt, reply }] = readLines(folder, "steps.jsonl");
  const firstRejection = { outcome: "illegal_move", reason: "not_adjacent", message: "too far" };
  const calls = [{ prompt, reply }];
  editRows(folder, "steps.jsonl", { reply: "Act: move(0,2)", firstRejection, calls });
  const page = await report([folder]);
  await page.fill("input", "not adjacent");
  expect(await page.textContent(".episodes tbody")).toContain("1 refusal recovered");
  await page.getByLabel("First step").click();
  expect(await page.getAttribute(".refusal text:text('✕')", "x")).toBe("2.5");
});

test("measured motion replays in 3D, or in 2D without WebGL", async () => {
  const map = scratchFile("m.txt", "AO\n#T");
  const { folder } = await runMaze({ map, policy: "solver", recordJoints: true, out: scratch() });
  const page = await report([folder]);
  const drawnAt = async (step: string) => {
    await page.getByLabel(step).click();
    return page.locator("canvas").screenshot();
  };
  expect((await drawnAt("First step")).equals(await drawnAt("Last step"))).toBe(false);
  const { timeS } = readLines(folder, "joints.jsonl").filter(({ act }) => act === 2)[5];
  await page.getByLabel("Time", { exact: true }).fill(String(timeS));
  expect(await page.textContent(".verdict")).toBe("pick(0,1) was carried out");

  const flat = await report([folder], { webGl: false });
  expect(await flat.locator(".replay .links").count()).toBe(2);
});

test("a mated game ends on the mate, with its players and moves", async () => {
  const { out } = await match({ policy: "random", games: 1, openings: "none" });
  const page = await report([out]);
  expect(await page.textContent(".recap")).toMatch(
    /loss \(checkmate\).*random policy \(White\) against Stockfish.*Moves1\..*# 0-1$/,
  );
  const before = async () => {
    await page.keyboard.press("ArrowLeft");
    return page.getAttribute(".board", "aria-label");
  };
  expect(await page.textContent(".position")).toMatch(/^The end/);
  expect(await page.getAttribute(".board", "aria-label")).not.toBe(await before());
});

test("a chess report steps to the illegal move that forfeits", async () => {
  const model = await serve((request, response) => {
    const content = "Observe: all is well\nAct: e2e4";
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
  const page = await report([out]);
  await page.keyboard.press("Home");
  expect(await page.locator(".board text", { hasText: /[♚-♟]/ }).count()).toBe(32);
  expect(await page.textContent(".verdict")).toBe("e2e4 was carried out");
  expect(await page.textContent(".pair .stages")).toBe("Observeall is wellActe2e4");
  await page.keyboard.press("End");
  expect(await page.textContent(".verdict")).toMatch(/^Refused \(illegal_move\): e2e4/);
  expect(await page.getAttribute(CROSS, "y")).toBe("4.5");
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
  const page = await report([one, two]);
  await page.keyboard.press("Home");
  const text = await page.textContent("main");
  for (const part of [
    markup,
    "<img src=x>.txt",
    "Each run minus <i>one",
    "Unfinished: the figures cover only 1 of 2",
    "left out: 1",
  ])
    expect(text).toContain(part);
  expect(text).toMatch(/1 paired0.0 \[-\d/);
  expect(await page.locator("img, i").count()).toBe(0);
});

test("a route report draws the network and the route, with names as text", async () => {
  const out = scratch();
  const trips = scratchFile("t.txt", "A -> <img src=x> -> C\nC -> D\n");
  expect(
    (await soda(["route", trips, "--from", "A", "--to", "C", "--avoid", "D", "--out", out])).status,
  ).toBe(0);
  const page = await report([out]);
  expect(await page.textContent(".recap")).toContain("AvoidDPathA → <img src=x> → C");
  const count = (mark: string) => page.locator(`.gallery [aria-label=${mark}] > *`).count();
  expect(await Promise.all(["dot", "link", "arrow"].map(count))).toEqual([5, 3, 2]);
});

test("a rating's report leads with the rating, and has no card for what was not measured", async () => {
  const out = scratch();
  const flags = "--policy random --games 2 --max-steps 5 --no-centipawn-loss".split(" ");
  expect((await soda(["rate", ...flags, "--out", out])).status).toBe(0);
  const page = await report([out]);
  expect(await page.textContent(".cards dt")).toBe("Rating");
  expect(await page.textContent(".cards b")).toMatch(/^-?\d+$/);
  expect(await page.textContent(".cards")).not.toContain("Centipawn loss");
});
