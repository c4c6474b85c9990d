import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Chess } from "chess.js";
import { expect, test } from "vitest";
import { runMaze } from "../../src/index.ts";
import { writeCorrections } from "../../src/records/corrections.ts";
import { openRuns } from "../../src/runs/plugins/stored.ts";
import { targetsFor } from "../../src/tasks/maze/rules/generate.ts";
import { applyAction } from "../../src/tasks/maze/rules/rules.ts";
import { stepsToGo } from "../../src/tasks/maze/rules/solver.ts";
import { mazeStateOf, mazeWorld } from "../../src/tasks/maze/rules/world.ts";
import { match } from "../support/chess.ts";
import { BUILT_INS } from "../support/commands.ts";
import { editRows, MAZE_MODEL, readLines, scratch, scratchFile, soda } from "../support/files.ts";

async function mazes(settings: object) {
  const { folder } = await runMaze({ robot: "none", trials: 6, out: scratch(), ...settings });
  return { folder, steps: readLines(folder, "steps.jsonl") };
}

async function corrections(folders: string[], minRegret?: number) {
  const [folder, warnings] = [scratch(), [] as string[]];
  const counts = await writeCorrections(
    await openRuns(folders, BUILT_INS),
    { minRegret, out: join(folder, "rows.jsonl") },
    new AbortController().signal,
    (message) => warnings.push(message),
  );
  return { counts, warnings, rows: readLines(folder, "rows.jsonl") };
}

const stepOf = (steps: any[], { source }: any) =>
  steps.find(({ episode, step }) => episode === source.episode && step === source.step);
const distinct = (prompts: unknown[]) => new Set(prompts.map((prompt) => JSON.stringify(prompt)));
const promptsOf = (rows: any[]) => rows.map(({ messages }) => messages.slice(0, -1));

test("each wasteful prompt comes once, with a reply that shortens the way", async () => {
  const { folder, steps } = await mazes({ policy: "random", practice: true });
  const { rows, counts, warnings } = await corrections([folder, folder]);
  const wasteful = steps.filter(({ regret }) => regret > 0);
  expect(distinct(promptsOf(rows))).toEqual(distinct(wasteful.map(({ prompt }) => prompt)));
  expect(rows.length).toBeGreaterThan(5);
  expect(counts).toEqual({
    steps: 2 * steps.length,
    failed: 0,
    wasteful: distinct(promptsOf(rows)).size,
    repeated: 2 * wasteful.length - rows.length,
  });
  expect(warnings).toEqual([]);
  for (const row of rows) {
    const state = mazeStateOf(stepOf(steps, row).state);
    const action: any = mazeWorld.parse(row.messages.at(-1).content, state).action;
    expect(stepsToGo(applyAction(state, action))).toBe(stepsToGo(state) - 1);
    expect(row.answers).toContain(mazeWorld.spell(action));
  }
  expect((await corrections([folder], 3)).rows).toEqual([]);
});

test.each(["strict", "retry", "constrained"])(
  "under the %s guard, every refused question is corrected",
  async (guard) => {
    const settings = { model: MAZE_MODEL, temperature: 4, maxTokens: 50, maxSteps: 3, trials: 3 };
    const { folder, steps } = await mazes({ ...settings, guard });
    const refused = steps
      .flatMap((step) => [{ ...step, rejection: step.firstRejection }, ...(step.calls ?? [])])
      .filter(({ rejection }) => rejection);
    const failed = (await corrections([folder])).rows.filter((row) => row.source.kind === "failed");
    expect(failed.length).toBeGreaterThan(0);
    expect(distinct(promptsOf(failed))).toEqual(distinct(refused.map(({ prompt }) => prompt)));
    const hasRetry = failed.some(({ messages }) => messages.at(-2).content.includes("refused"));
    expect(hasRetry).toBe(guard === "retry");
  },
);

test("a chain's mistake is taught on the world's own prompt", async () => {
  const settings = { model: MAZE_MODEL, policy: "chain", maxTokens: 2, trials: 1 };
  const { folder, steps } = await mazes(settings);
  const { rows } = await corrections([folder]);
  expect(promptsOf(rows)).toEqual([mazeWorld.describe(mazeStateOf(steps[0].state))]);
});

test("practice mazes have the targets of training data, and trials warn", async () => {
  for (const [practice, split] of [
    [true, "training"],
    [false, "trial"],
  ] as const) {
    const { folder, steps } = await mazes({ policy: "solver", practice });
    for (const { grid, target } of steps.map(({ state }) => mazeStateOf(state)))
      expect(targetsFor(grid, split)).toContainEqual(target);
    const { rows, warnings } = await corrections([folder]);
    expect(rows).toEqual([]);
    expect(warnings).toEqual(practice ? [] : [expect.stringContaining("--practice")]);
  }
  const map = scratchFile("m.txt", "AOT");
  await expect(mazes({ map, practice: true })).rejects.toThrow("applies to generated mazes");
});

test("Stockfish corrects the moves that lost a pawn or more", async () => {
  const grading = { centipawnLoss: true, analysisNodes: 300 };
  const { out, steps } = await match({ policy: "random", games: 1, maxPlies: 24, ...grading });
  const { rows } = await corrections([out]);
  expect(rows.length).toBeGreaterThan(0);
  expect(rows).toHaveLength(steps.filter(({ regret }) => regret >= 100).length);
  for (const row of rows) {
    const { state, action } = stepOf(steps, row);
    const legal = new Chess(state.fen).moves({ verbose: true }).map(({ lan }) => lan);
    expect(legal.filter((move) => move !== action)).toContain(row.answers[0]);
    expect(row.messages.at(-1).content.endsWith(`Act: ${row.answers[0]}`)).toBe(true);
  }
});

test("a failed puzzle is corrected with its mate", async () => {
  const puzzles = scratchFile(
    "puzzles.csv",
    "PuzzleId,FEN,Moves,Rating\nmate,6k1/1p3ppp/8/8/8/8/5PPP/R5K1 b - - 0 1,b7b6 a1a8,600\n",
  );
  const { out } = await match({ policy: "random", puzzles, analysisNodes: 300 });
  expect((await corrections([out])).rows).toMatchObject([
    { answers: ["a1a8"], source: { kind: "failed" } },
  ]);
});

test("a torn line is named and skipped, and a state that is no maze is refused", async () => {
  const { folder, steps } = await mazes({ policy: "random", practice: true });
  const { rows } = await corrections([folder]);
  appendFileSync(join(folder, "steps.jsonl"), '{"episode": 9, "st');
  expect(await corrections([folder])).toMatchObject({
    rows,
    warnings: [expect.stringContaining(`steps.jsonl:${steps.length + 1}: not a record`)],
  });
  const other = await mazes({ policy: "random", trials: 1 });
  editRows(other.folder, "steps.jsonl", { regret: 2, state: {} });
  await expect(corrections([other.folder])).rejects.toThrow("step 0 has no usable state");
});

test("a control task's detours are corrected by its planner", async () => {
  const out = scratch();
  await soda(["control", "--tasks", "FOP", "--trials", "2", "--policy", "random", "--out", out]);
  const steps = readLines(out, "steps.jsonl");
  const { rows } = await corrections([out]);
  expect(rows.length).toBeGreaterThan(0);
  for (const row of rows) expect(row.answers).not.toContain(stepOf(steps, row).action);
});

test("a benchmark's run is never turned into training data", async () => {
  const out = scratch();
  await soda(["spod", "--tasks", "MP", "--items", "4", "--policy", "random", "--out", out]);
  await expect(corrections([out])).rejects.toThrow("is a spod run, which has no teacher");
});

test("the command writes a new file, and refuses bad input before it makes one", async () => {
  const { folder } = await mazes({ policy: "random", practice: true });
  const out = join(scratch(), "rows.jsonl");
  const refused = await soda(["data", "from-run", folder, scratch(), "--out", out]);
  expect(refused).toMatchObject({ status: 2, stderr: expect.stringContaining("no run.json") });
  expect(existsSync(out)).toBe(false);

  const printed = await soda(["data", "from-run", folder]);
  expect(printed.stderr).toMatch(/^[1-9]\d* examples from \d+ steps: 0 failed/);
  expect((await soda(["data", "from-run", folder, "--out", out])).status).toBe(0);
  expect((await soda(["data", "from-run", scratch(), "--out", out])).status).toBe(2);
  expect(readFileSync(out, "utf8")).toBe(printed.stdout);
});
