import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { sweep } from "../../src/index.ts";
import { meanDifference, rateDifference } from "../../src/records/differences.ts";
import { resumeSweep } from "../../src/runs/sweeps/sweep.ts";
import { RUNTIME } from "../support/commands.ts";
import { readJson, readLines, scratch, scratchFile, soda } from "../support/files.ts";

const FILE = "command: maze\ntrials: 6\nrobot: none\npolicy: [solver, random]\nsize: [3, 4]\n";

test("a sweep plays the same mazes, survives a stop, and pairs runs that differ in one key", async () => {
  const [out, stop] = [scratch(), new AbortController()];
  let episodes = 0;
  const onEvent = ({ type }: any) => type === "episode" && ++episodes === 8 && stop.abort();
  const file = scratchFile("s.yaml", `${FILE}draft: false\n`);
  const stopped = await sweep(file, { out }, { signal: stop.signal, onEvent });
  expect([stopped.status, stopped.runs.length]).toEqual(["aborted", 2]);

  const { status, stdout } = await soda(["resume", out]);
  expect(status).toBe(0);
  expect(stdout).toMatch(/\| 3-random-3 +\| 1-solver-3 +\| 6 paired +\| -\d+\.\d \[/);
  const { runs, differences } = readJson(out, "summary.json");
  expect(differences.map(({ key, from, to, pairs }: any) => [key, from, to, pairs])).toEqual([
    ["policy", "1-solver-3", "3-random-3", 6],
    ["policy", "2-solver-4", "4-random-4", 6],
    ["size", "1-solver-3", "2-solver-4", 0],
    ["size", "3-random-3", "4-random-4", 0],
  ]);
  expect(differences[0].successRate.mean).toBeCloseTo(runs[2].summary.successRate - 1);
  const starts = (name: string) =>
    readLines(join(out, name), "steps.jsonl").flatMap(({ step, state }) => (step ? [] : state));
  expect(starts("4-random-4")).toEqual(starts("2-solver-4"));

  expect((await soda(["export", out, "--format", "csv"])).status).toBe(0);
  const rows = parse(readFileSync(join(out, "episodes.csv")), { columns: true, bom: true });
  expect(rows.filter(({ outcome }: any) => outcome !== "aborted")).toHaveLength(24);
  expect(rows.at(-1)).toMatchObject({ run: "4-random-4", policy: "random", seed: "0", size: "4" });
});

test("a sweep that began under another default model finishes with that model", async () => {
  const [out, stop] = [scratch(), new AbortController()];
  const file = "command: chess\ngames: 2\nmaxPlies: 2\nopponent: random\nguard: [strict, retry]\n";
  const onEvent = ({ type }: any) => type === "episode" && stop.abort();
  const earlier = { out, model: "soda-nano-chess" };
  await sweep(scratchFile("s.yaml", file), earlier, { signal: stop.signal, onEvent });
  const plan = readJson(out, "sweep.json");
  delete plan.shared.model;
  writeFileSync(join(out, "sweep.json"), JSON.stringify(plan));

  const { status, runs } = await resumeSweep(RUNTIME, out);
  expect([status, ...runs.map(({ summary }) => summary.model)]).toEqual([
    "finished",
    "soda-nano-chess",
    "soda-nano-chess",
  ]);
});

test("a launch file's switch is not undone by the flag's default", async () => {
  const file = scratchFile("l.yaml", "command: maze\ntrials: 1\npolicy: solver\ndraft: false\n");
  const { stdout } = await soda(["launch", file, "--json"]);
  expect(readJson(JSON.parse(stdout).folder, "run.json").settings.draft).toBe(false);
});

test.each([
  [{ guard: ["strict", "lax"] }, "expected one of strict"],
  [{ policy: "model", model: ["soda-nano-maze", "gone.gguf"] }, "no such model file"],
  [{ seed: [1, 2] }, "cannot be a list"],
  [{ guard: [] }, "the list is empty"],
  [{ guard: ["retry", "retry"] }, "lists a value twice"],
  [{ maxSteps: Array.from({ length: 65 }, (_, i) => i + 1) }, "at most 256 runs"],
])("bad sweep %# is refused before its first run", async (overrides, message) => {
  const out = join(scratch(), "out");
  await expect(sweep(scratchFile("s.yaml", FILE), { ...overrides, out })).rejects.toThrow(message);
  expect(existsSync(out)).toBe(false);
});

test("paired intervals match values worked by hand", () => {
  const near = (value: number) => expect.closeTo(value, 3);
  // Standard error sqrt(2.5 / 5), and t = 2.7764.
  expect(meanDifference([1, 2, 3, 4, 5])).toEqual({ mean: 3, ci95: [near(1.0368), near(4.9632)] });
  // Shares of 0.1 each way among 8 + 2 pairs: 1.96 * sqrt(0.2 / 10).
  expect(rateDifference(Array(8).fill(0))).toEqual({
    mean: 0,
    ci95: [near(-0.2772), near(0.2772)],
  });
  expect(rateDifference([])).toEqual({ mean: null, ci95: null });
});
