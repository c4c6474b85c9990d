import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { launch } from "../../../src/index.ts";
import { asMarkdown, paperTables } from "../../../src/records/export/tables.ts";
import { chatServer } from "../../support/chat.ts";
import { mismatchesIn, openRun, run } from "../../support/commands.ts";
import { editRows, readLines, scratch } from "../../support/files.ts";

function scenario(...rows: string[]) {
  const folder = scratch({
    "y.map": "type octile\nheight 3\nwidth 4\nmap\n....\n.@..\n....\n",
    "y.scen": `version 1\n${rows.map((row) => `0 y.map 4 3 ${row} 1\n`).join("")}`,
  });
  return join(folder, "y.scen");
}

test("the teacher solves all four tasks, and its run replays and exports", async () => {
  const summary: any = await launch("spod-control", {
    policy: "solver",
    trials: 6,
    out: scratch(),
  });
  expect(summary.outcomes).toEqual({ success: 24 });
  expect(summary.tasks.OP.shortestPath.rate).toBe(1);
  expect(summary.tasks.MCO).toMatchObject({
    shortestPath: null,
    steps: summary.tasks.MCO.teacherSteps,
  });
  expect(
    (await paperTables([await openRun(summary.folder)], false)).map(asMarkdown).join(),
  ).toMatch(/\| solver \| MCF +\| 100\.00/);
  expect(await mismatchesIn(summary.folder)).toEqual([]);
  editRows(summary.folder, "episodes.jsonl", { outcome: "step_limit" });
  expect(await mismatchesIn(summary.folder)).toHaveLength(1);
});

test("random moves of nine agents are all legal", async () => {
  const { outcomes } = await run("control", {
    tasks: "MCO",
    size: 9,
    trials: 2,
    maxSteps: 20,
    policy: "random",
  });
  expect(outcomes).toEqual({ step_limit: 2 });
});

test("a scenario's rows are lone agents with octile lengths, or a team", async () => {
  const map = scenario("0 0 3 2", "0 1 2 1", "3 0 3 0");
  const alone = await run("control", { map, policy: "solver" });
  expect(alone.notices).toEqual([expect.stringContaining("left out")]);
  expect(readLines(alone.folder, "episodes.jsonl")).toMatchObject([
    {
      task: "OP",
      mapLine: 2,
      length: expect.closeTo(3 + Math.SQRT2),
      optimalLength: expect.closeTo(3 + Math.SQRT2),
    },
    { task: "OP", mapLine: 3, length: 4, optimalLength: 4 },
  ]);
  const team = await run("control", { map, policy: "solver", agents: 3 });
  expect(readLines(team.folder, "episodes.jsonl")).toMatchObject([
    { task: "MCO", agents: 3, outcome: "success" },
  ]);
});

test("a swap ends a strict episode, and the constrained guard chooses agent by agent", async () => {
  const { model, requests } = await chatServer(() => "Decide: trade places\nAct: 1:E, 2:W");
  const settings = { map: scenario("0 0 3 2", "1 0 0 2"), agents: 2, maxSteps: 1, model };
  const strict = await run("control", settings);
  expect([strict.outcomes, strict.mistakes]).toEqual([{ collision: 1 }, { swap: 1 }]);

  const { folder } = await run("control", { ...settings, guard: "constrained" });
  expect(requests.slice(2).map(({ choices }) => choices)).toEqual([
    ["1:E,", "1:S,", "1:WAIT,"],
    ["2:E", "2:WAIT"],
  ]);
  expect(readLines(folder, "steps.jsonl")).toMatchObject([
    { action: "1:WAIT, 2:WAIT", firstRejection: { reason: "swap" } },
  ]);
  expect(await mismatchesIn(folder)).toEqual([]);
  editRows(folder, "steps.jsonl", { action: "1:S, 2:WAIT" });
  expect(await mismatchesIn(folder)).toHaveLength(1);
});

test.each([
  [() => ({ size: 2 }), "a side is at least 3"],
  [() => ({ size: 3, agents: 9 }), "found no solvable 3x3 MCF grid"],
  [() => ({ agents: 1 }), "at least 2"],
  [() => ({ agents: 33 }), "from 1 to 32"],
  [() => ({ map: scenario("0 0 3 2"), size: 5 }), "not to a map"],
  [() => ({ map: scenario("0 0 3 2"), agents: 2 }), "no file has 2 rows"],
  [
    () => ({ map: scenario("0 0 3 2", "1 0 3 2"), agents: 2 }),
    "y.scen:3: two agents of one episode share the goal (2,3)",
  ],
])("bad input %# is refused before a folder is made", async (settings, message) => {
  const out = join(scratch(), "out");
  await expect(run("control", { ...settings(), policy: "solver", out })).rejects.toThrow(message);
  expect(existsSync(out)).toBe(false);
});
