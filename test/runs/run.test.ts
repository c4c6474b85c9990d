import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { InputError, launch, runMaze } from "../../src/index.ts";
import { MAZE_MODEL, readJson, readLines, scratch } from "../support/files.ts";
import { zeroedCopy } from "../support/gguf.ts";

async function run(settings: object, options?: object) {
  const out = scratch();
  const summary = await runMaze({ out, device: "cpu", ...settings }, options);
  return {
    out,
    summary,
    steps: readLines(out, "steps.jsonl"),
    episodes: readLines(out, "episodes.jsonl"),
  };
}

const moves = ({ steps }: { steps: any[] }) =>
  steps
    .map(({ episode, step, state, reply, action }) => ({ episode, step, state, reply, action }))
    .sort((a, b) => a.episode - b.episode);

test("the bundled model solves mazes, and the summary follows from the record", async () => {
  const { out, summary, steps, episodes } = await run({
    trials: 12,
    size: "3-9",
    density: "0-40%",
    seed: 5,
  });
  expect(summary).toMatchObject({
    status: "finished",
    episodes: 12,
    outcomes: { success: 12 },
    successRate: 1,
    shortestPath: { rate: 1 },
  });
  expect(readJson(out, "summary.json")).toEqual(summary);
  expect(readJson(out, "run.json")).toMatchObject({
    format: 1,
    seed: 5,
    settings: { trials: 12, guard: "strict", model: "soda-nano-maze" },
    promptVersion: 1,
    model: {
      name: "soda-nano-maze",
      sha256: createHash("sha256").update(readFileSync(MAZE_MODEL)).digest("hex"),
    },
    device: { type: "cpu" },
    robot: { name: "ur5e-sim" },
  });
  expect(episodes.map(({ episode }) => episode)).toEqual([...Array(12).keys()]);
  expect(summary.pathLength.mean).toBeCloseTo(steps.length / 12);
  const latencies = steps
    .map(({ latencyMs: { observe, orient, decide } }) => observe + orient + decide)
    .sort((a, b) => a - b);
  expect(summary.stepLatencyMs.mean).toBeCloseTo(latencies.reduce((a, b) => a + b) / steps.length);
  expect(summary.stepLatencyMs.p95! / latencies[Math.ceil(0.95 * steps.length) - 1]).toBeCloseTo(
    1,
    2,
  );
  for (const step of steps) {
    expect(step.reply.endsWith(`Act: ${step.action}`)).toBe(true);
    expect(step.timeToFirstTokenMs).toBeLessThan(step.latencyMs.decide);
    // Only the 17 tokens of the opening turns outlast an episode.
    if (step.step === 0) expect(step.tokens.cached).toBe(step.episode === 0 ? 0 : 17);
    else expect(step.tokens.cached).toBeGreaterThan(17);
    expect(step.body.motionS).toBeGreaterThan(0.3);
  }
});

test("with its weights zeroed, the model solves nothing", async () => {
  const model = await zeroedCopy(MAZE_MODEL);
  for (const guard of ["strict", "retry"]) {
    const { summary, steps } = await run({ model, guard, trials: 4, maxTokens: 64 });
    expect(summary).toMatchObject({ status: "finished", successRate: 0 });
    expect(steps.map(({ action }) => action)).toEqual([null, null, null, null]);
  }
  const { summary, steps } = await run({ model, guard: "constrained", trials: 4, maxTokens: 16 });
  expect(summary).toMatchObject({
    outcomes: { repeated_loop: 4 },
    unaided: { legalSteps: { rate: 0 } },
  });
  expect(steps.every(({ action, calls }) => action !== null && calls.length === 1)).toBe(true);
});

test.each([
  { policy: "model" },
  { policy: "model", temperature: 2.5, guard: "constrained", maxTokens: 60 },
  { policy: "random" },
])("the same seed gives the same actions with %j", async (settings) => {
  const first = moves(await run({ ...settings, trials: 4, seed: 7 }));
  expect(moves(await run({ ...settings, trials: 4, seed: 7 }))).toEqual(first);
  expect(moves(await run({ ...settings, trials: 4, seed: 8 }))).not.toEqual(first);
});

test("an episode's maze depends on the seed and its index alone", async () => {
  const starts = async (settings: object) =>
    moves(await run(settings))
      .filter(({ step }) => step === 0)
      .map(({ state }) => state);
  const alone = await starts({ policy: "solver", trials: 6 });
  expect(await starts({ parallel: 4, trials: 6 })).toEqual(alone);
  expect(await starts({ policy: "random", robot: "none", trials: 3 })).toEqual(alone.slice(0, 3));
});

test("steps are on disk as the run goes", async () => {
  const out = scratch();
  const onDisk: number[] = [];
  const onEvent = (event: any) =>
    event.type === "step" && onDisk.push(readLines(out, "steps.jsonl").length);
  await runMaze({ out, policy: "solver", trials: 2 }, { onEvent });
  expect(onDisk.slice(0, 5)).toEqual([1, 2, 3, 4, 5]);
});

test.each([
  ["9", "ur5e-sim", 0],
  ["10x3", "grid", 1],
  ["64", "grid", 1],
  ["1x64", "grid", 1],
])("size %s runs on %s", async (size, body, notices) => {
  const { summary } = await run({ size, policy: "solver", trials: 2 });
  expect(summary).toMatchObject({ successRate: 1, bodies: { [body]: 2 } });
  expect(summary.notices.filter((notice) => notice.includes("bare grid"))).toHaveLength(notices);
});

test("a grid outside the model's range is warned about before the start", async () => {
  const events: any[] = [];
  await run({ size: 12, trials: 1, maxTokens: 8 }, { onEvent: (event: any) => events.push(event) });
  expect(events[0]).toEqual({
    type: "notice",
    message: expect.stringContaining("up to 9x9; 12x12 is outside"),
  });
});

test("a fault halts the batch and counts against nobody", async () => {
  const onEvent = (event: any) => {
    if (event.type === "step" && event.step.episode === 2) throw new Error("disk full");
  };
  const { summary } = await run({ policy: "solver" }, { onEvent });
  expect(summary).toMatchObject({
    status: "fault",
    fault: "episode 2: disk full",
    outcomes: { success: 2, fault: 1 },
    successRate: 1,
  });
});

test("a listener that fails on a phase is a fault too", async () => {
  const onEvent = (event: any) => {
    if (event.phase === "act") throw new Error("listener broke");
  };
  const { summary } = await run({ policy: "solver" }, { onEvent });
  expect(summary).toMatchObject({
    status: "fault",
    fault: "episode 0: listener broke",
    outcomes: { fault: 1 },
  });
});

test("the library rejects bad settings with an InputError", async () => {
  await expect(runMaze({ trails: 3 } as any)).rejects.toThrow(
    new InputError("settings.trails: unknown key trails; did you mean trials?"),
  );
});

test("a launch file's paths start from its folder, and overrides win", async () => {
  const folder = scratch({
    "lab/go.yaml": "Command: Maze\nPOLICY: Solver\nmap: mazes\nmax-steps: 1\nmodel:\n",
    "lab/mazes/a.txt": "A.OT",
  });
  const out = join(folder, "out");
  expect(await launch(join(folder, "lab/go.yaml"), { out, max_steps: 9 })).toMatchObject({
    outcomes: { success: 1 },
  });
  expect(readLines(out, "episodes.jsonl")).toMatchObject([{ map: "a.txt", steps: 5 }]);
});
