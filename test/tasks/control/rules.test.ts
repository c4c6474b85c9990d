import { expect, test } from "vitest";
import { Random } from "../../../src/core/random.ts";
import { legalMoves, nextMoves } from "../../../src/tasks/control/rules/choices.ts";
import { generateProblem, PAPER_SHAPE } from "../../../src/tasks/control/rules/generate.ts";
import { CONTROL_CATEGORIES } from "../../../src/tasks/control/rules/names.ts";
import { parseMoves } from "../../../src/tasks/control/rules/parse.ts";
import { planFor } from "../../../src/tasks/control/rules/planner.ts";
import {
  categoryOf,
  checkMoves,
  MOVES,
  type Move,
  movesIn,
  spellMoves,
} from "../../../src/tasks/control/rules/rules.ts";
import { bestMoves, lengthToGo, regretOf } from "../../../src/tasks/control/rules/solver.ts";
import { flawIn, teachControl } from "../../../src/tasks/control/rules/teacher.ts";
import { type Cell, Grid } from "../../../src/tasks/maze/rules/grid.ts";

/** Agents are 1, 2 and 3, and their goals a, b and c. */
function scene(...rows: string[]) {
  const cellsOf = (mark: string) =>
    rows.flatMap((line, row) =>
      line.split("").flatMap((own, col): Cell[] => (own === mark ? [[row, col]] : [])),
    );
  return {
    grid: new Grid(rows.length, rows[0].length, cellsOf("#")),
    agents: ["1", "2", "3"].flatMap(cellsOf),
    goals: ["a", "b", "c"].flatMap(cellsOf),
  };
}

test.each([
  ["E E", undefined],
  ["S WAIT", undefined],
  ["SE S", "vertex"],
  ["E WAIT", "vertex"],
  ["E W", "swap"],
  ["SE SW", "crossing"],
  ["N S", "off_grid"],
  ["S SE", "obstacle"],
  ["S", "agent_count"],
])("two neighbours that move %s are judged %s", (moves, reason) => {
  expect(checkMoves(scene("12.", "..#"), movesIn(moves))?.reason).toBe(reason);
});

test("a lone agent cuts no corner, never waits, and pays √2 for a diagonal", () => {
  const state = scene("1#.", "...", "..a");
  expect(checkMoves(state, ["SE"])).toMatchObject({ outcome: "collision", reason: "corner" });
  expect(checkMoves(state, ["WAIT"])?.reason).toBe("lone_wait");
  expect(lengthToGo(state)).toBeCloseTo(2 + Math.SQRT2);
  const open = scene("1..", "..a");
  expect(bestMoves(open)).toEqual(["SE", "E"]);
  expect(regretOf(open, "S")).toBeCloseTo(2 - Math.SQRT2);
});

test("choosing agent by agent gives exactly the legal actions, and never a dead end", () => {
  // Agent 1 must not step east, for agent 2 could then go nowhere.
  expect(nextMoves(scene(".12", "..#"), [])).toEqual(["S", "SW", "W", "WAIT"]);
  const all = MOVES.flatMap((a) => MOVES.flatMap((b) => MOVES.map((c): Move[] => [a, b, c])));
  for (let i = 0; i < 20; i++) {
    const { start } = generateProblem(
      "MCO",
      { rows: [3, 3], cols: [3, 3] },
      "trial",
      new Random(i),
    );
    const legal = all.filter((moves) => !checkMoves(start, moves));
    expect(legalMoves(start)).toEqual(legal);
    expect(nextMoves(start, [])).toEqual([...new Set(legal.map(([first]) => first))]);
  }
});

test("the teacher gives way in a corridor, and finds no plan where agents cannot pass", () => {
  const state = {
    ...scene("1...2", "###.#"),
    goals: [
      [0, 4],
      [0, 0],
    ] as Cell[],
  };
  expect(flawIn(state, teachControl(state, planFor(state)!).reply)).toBeUndefined();
  expect(planFor(scene("b12a"))).toBeUndefined();
});

test.each(CONTROL_CATEGORIES)(
  "%s has every size from 3 to 9, and plans that the rules accept",
  (task) => {
    const sizes = new Set<number>();
    for (let i = 0; i < 50; i++) {
      const { start, plan } = generateProblem(task, PAPER_SHAPE, "trial", new Random(task, i));
      sizes.add(start.grid.rows);
      expect([categoryOf(start), start.agents.length]).toEqual([
        task,
        task[0] === "M" ? start.grid.cols : 1,
      ]);
      expect(flawIn(start, teachControl(start, plan).reply)).toBeUndefined();
    }
    expect([...sizes].sort((a, b) => a - b)).toEqual([3, 4, 5, 6, 7, 8, 9]);
  },
);

test.each(CONTROL_CATEGORIES)(
  "%s trials and training share no layout with its goals, even at 3x3",
  (task) => {
    const drawn = (split: "trial" | "training") =>
      Array.from({ length: 150 }, (_, i) => {
        const { grid, goals } = generateProblem(
          task,
          { rows: [3, 3], cols: [3, 3] },
          split,
          new Random(split, i),
        ).start;
        return grid.key + goals.map(String).sort().join(" ");
      });
    const trials = new Set(drawn("trial"));
    expect(trials.size).toBeLessThan(150);
    expect(drawn("training").filter((problem) => trials.has(problem))).toEqual([]);
  },
);

test.each([
  [["1.b", "2.a"], "Act: 1:E, 2:NE", "wrong answer"],
  [["1.b", "2.a"], "Act: 1:WAIT, 2:WAIT", "reasoning and answer differ"],
  [["1.b", "2.a"], "Observe: 1 goes from (0,1) to (1,2)", "lost context"],
  [
    ["1.b", "2.a"],
    "Orient: x; route 1: (0,0) (1,1) (1,2); route 2: (1,0) (0,1) (0,2)",
    "false step",
  ],
  [["1..", "..a"], "Act: S", "wrong answer"],
  [
    ["1..", "..a"],
    "Orient: rows to go 2, columns to go 2; route 1: (0,0) (1,1) (1,2)",
    "false step",
  ],
  [
    ["1.a", "#.."],
    "Orient: lengths from the goal (0,2) 0.0 (0,1) 1.4 (0,0) 2.4; route 1: (0,0) (0,1) (0,2)",
    "false step",
  ],
  [["1.a", "#.."], "Decide:", "stages out of order"],
])("in %j, a reply with %j fails a check", (rows, line, flaw) => {
  const state = scene(...rows);
  const { reply } = teachControl(state, planFor(state)!);
  expect(flawIn(state, reply.replace(new RegExp(`^${line.split(":")[0]}:.*`, "m"), line))).toBe(
    flaw,
  );
});

test.each([
  ["NW", 1, "NW"],
  ["Act: move north-east to (0,1).", 1, "NE"],
  ["Decide: not N\n**Act:** sw", 1, "SW"],
  ["Act: it's best to wait no more, so E", 1, "E"],
  ["Act: N or E", 1, "ambiguous"],
  ["Act: NNE", 1, "no_action"],
  ["1:W 2:SE 3:N.", 3, "1:W, 2:SE, 3:N"],
  ["Act:\n- Agent 2: stay\n- Agent 1: South", 2, "1:S, 2:WAIT"],
  ['Act: {"1": "ne", "2": "W"}', 2, "1:NE, 2:W"],
  ["Act: 1:E (0,1), 2:S (2,2)", 2, "1:E, 2:S"],
  ["Act: 1:N, 3:S", 2, "agent_count"],
  ["Act: 1:N, 1:S, 2:E", 2, "agent_count"],
  ["Orient: 1:N, 2:S", 2, "no_action"],
])("%j for %i is read as %s", (reply, agents, expected) => {
  const { action, rejection } = parseMoves(reply, agents);
  expect(rejection?.reason ?? spellMoves(action!)).toBe(expected);
});
