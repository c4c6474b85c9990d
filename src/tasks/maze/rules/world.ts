import type { World } from "../../../core/contracts.ts";
import { at } from "../../../core/errors.ts";
import { type Cell, Grid, sameCell } from "./grid.ts";
import { parseMazeReply } from "./parse.ts";
import { describeMaze, MAZE_PROMPT_VERSION } from "./prompt.ts";
import {
  applyAction,
  checkAction,
  legalActions,
  type MazeAction,
  type MazeState,
  spellAction,
} from "./rules.ts";

function draw({ grid, arm, object, target }: MazeState): string {
  const mark = (cell: Cell): string => {
    if (sameCell(cell, arm)) return "A";
    if (sameCell(cell, object)) return "O";
    if (sameCell(cell, target)) return "T";
    return grid.isFree(cell) ? "." : "#";
  };
  const line = (row: number): string =>
    Array.from({ length: grid.cols }, (_, col) => mark([row, col])).join(" ");
  return Array.from({ length: grid.rows }, (_, row) => line(row)).join("\n");
}

/** Pick and place on a 4-connected grid: the robot-arm task of the SODA paper's appendix D. */
export const mazeWorld: World<MazeState, MazeAction> = {
  name: "maze",
  promptVersion: MAZE_PROMPT_VERSION,
  describe: describeMaze,
  parse: parseMazeReply,
  check: checkAction,
  legalActions,
  apply: applyAction,
  ending: ({ delivered }) => (delivered ? { outcome: "success" } : undefined),
  loopKey: ({ grid, arm, object, target, holding }) =>
    [arm, holding, object, target, grid.key].join(" "),
  spell: spellAction,
  record: ({ grid, arm, object, target, holding }) => ({
    grid: grid.lines(),
    arm,
    object,
    target,
    holding,
  }),
  draw,
};

/** The state that `record` stored. */
export function mazeStateOf(recorded: unknown): MazeState {
  const { grid: lines, ...rest } = recorded as Omit<MazeState, "grid"> & { grid: string[] };
  const obstacles = lines.flatMap((line, row) =>
    [...line.matchAll(/#/g)].map(({ index }): Cell => [row, index]),
  );
  const grid = new Grid(lines.length, at(lines, 0).length, obstacles);
  return { ...rest, grid, delivered: false };
}
