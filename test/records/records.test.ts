import { readFileSync, writeFileSync } from "node:fs";
import { open } from "node:fs/promises";
import { join } from "node:path";
import { McapIndexedReader } from "@mcap/core";
import { FileHandleReadable } from "@mcap/nodejs";
import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { runMaze } from "../../src/index.ts";
import { replayRun } from "../../src/records/replay.ts";
import { readMazeWorkcell } from "../../src/tasks/maze/arm/table.ts";
import { match } from "../support/chess.ts";
import { openRun } from "../support/commands.ts";
import {
  editRows,
  MAZE_MODEL,
  readJson,
  readLines,
  scratch,
  scratchFile,
  soda,
} from "../support/files.ts";

const solved = async (name = "m.txt") =>
  (
    await runMaze({
      map: scratchFile(name, "A..#.\n.#.O.\n..#.T"),
      policy: "solver",
      out: scratch(),
    })
  ).folder;
const replay = async (folder: string) => replayRun(await openRun(folder));

test.each(["strict", "retry", "constrained"] as const)(
  "honest %s runs replay with no mismatch",
  async (guard) => {
    const settings = { model: MAZE_MODEL, guard, temperature: 4, maxTokens: 70 };
    const maze = await runMaze({ ...settings, trials: 4, maxSteps: 6, out: scratch() });
    const chess = await match({ ...settings, games: 1, opponent: "random", maxPlies: 10 });
    for (const folder of [maze.folder, chess.out]) {
      const steps = readLines(folder, "steps.jsonl");
      expect(steps.some((step) => step.firstRejection ?? step.rejection)).toBe(true);
      expect(await replay(folder)).toMatchObject({ steps: steps.length, mismatches: [] });
    }
  },
);

test.each([
  ["steps.jsonl", { action: "move(1,0)" }, "but the reply gives move(0,1)"],
  ["steps.jsonl", { action: "move(1,0)", reply: "Act: move(1,0)" }, "does not follow"],
  ["steps.jsonl", { action: "move(1,1)", reply: "Act: move(1,1)" }, "judged diagonal"],
  ["episodes.jsonl", { outcome: "step_limit" }, "do not give its outcome"],
  ["episodes.jsonl", { steps: 9 }, "has 8 of its 9 steps"],
])("%s with %j is a mismatch", async (file, change, message) => {
  const folder = await solved();
  editRows(folder, file, change);
  expect((await replay(folder)).mismatches[0].message).toContain(message);
});

test("a chess loss recorded as a win makes replay exit with 1", async () => {
  const { out } = await match({ policy: "random", games: 1, nodes: 2000 });
  expect((await soda(["replay", out])).status).toBe(0);
  editRows(out, "episodes.jsonl", { outcome: "win" });
  expect(await soda(["replay", out])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("its outcome, win"),
  });
});

test("an episode is shown with its escape codes as text", async () => {
  const folder = await solved();
  editRows(folder, "steps.jsonl", { reply: "\x1b[2J\nAct: move(0,1)" });
  const { stdout } = await soda(["replay", folder, "--episode", "0"]);
  expect(stdout).toContain("A . . # .\n. # . O .\n. . # . T\n  \\u001b[2J");
  expect(stdout).not.toContain("\x1b");
  expect((await soda(["replay", folder, "--episode", "1"])).status).toBe(2);
});

test("a model goes on from a recorded step, with the object in hand", async () => {
  const [folder, out] = [await solved(), scratch()];
  const { status, stderr } = await soda([
    "replay",
    folder,
    "--from-step",
    "5",
    "--model",
    MAZE_MODEL,
    "--out",
    out,
  ]);
  expect(status, stderr).toBe(0);
  expect(readLines(out, "steps.jsonl")[0].state).toEqual(readLines(folder, "steps.jsonl")[5].state);
  expect(readLines(out, "episodes.jsonl")).toMatchObject([
    { outcome: "success", steps: 3, optimalSteps: 3, map: "m.txt" },
  ]);
  expect(readJson(out, "run.json").continuedFrom).toEqual({ folder, episode: 0, step: 5 });
});

test("exports keep formulas as text, and the official reader reads the MCAP", async () => {
  const folder = await solved("=1+1.txt");
  editRows(folder, "steps.jsonl", { reply: '@SUM(1), "x"\n-2' });
  writeFileSync(join(folder, "steps.jsonl"), '{"episode":1,"st', { flag: "a" });
  const { status, stderr } = await soda(["export", folder, "--paper"]);
  expect(status, stderr).toBe(0);
  const read = (name: string) => readFileSync(join(folder, name), "utf8");
  const rows = (name: string) => parse(read(name), { columns: true, bom: true });
  expect(rows("episodes.csv")).toMatchObject([{ map: "'=1+1.txt", outcome: "success" }]);
  expect(rows("steps.csv")[0]).toMatchObject({
    reply: `'@SUM(1), "x"\n-2`,
    action: "move(0,1)",
    "latencyMs.act": expect.stringMatching(/^\d/),
  });
  expect(read("tables.md")).toMatch(
    /Table 7.*\| 0 +\| 3 +\| solver \| Success \| 8 .*Table 8.*\| 100.00 \[20.65, 100.00\] +\| 8.00 /s,
  );
  expect(read("tables.tex")).toMatch(
    /\\toprule\n +Model & Success \(\\%\).*Paper, SODA-4B & 90 & /s,
  );

  const handle = await open(join(folder, "run.mcap"));
  const reader = await McapIndexedReader.Initialize({ readable: new FileHandleReadable(handle) });
  const topics: Record<string, any[]> = {};
  for await (const { channelId, data } of reader.readMessages())
    (topics[reader.channelsById.get(channelId)!.topic] ??= []).push(
      JSON.parse(new TextDecoder().decode(data)),
    );
  await handle.close();
  expect(topics["/soda/steps"].map(({ step }) => step)).toEqual([0, 1, 2, 3, 4, 5, 6, 7]);
  expect(topics["/scene/table"][0].entities[0].cubes).toHaveLength(5);
  const workcell = readMazeWorkcell("ur5e-sim");
  expect(workcell.cellUnder(workcell.tipOf(topics["/joint_states"].at(-1).position))).toEqual([
    2, 4,
  ]);
});
