import { at } from "../../core/errors.ts";
import { type Picture, refusedMove, type Shape } from "../../core/picture.ts";
import type { StepRecord } from "../../core/rows.ts";
import type { Cell } from "./rules/grid.ts";
import { parseMazeReply } from "./rules/parse.ts";
import { applyAction, type MazeState } from "./rules/rules.ts";
import { bestActions, stepsToGo } from "./rules/solver.ts";

function shortestFrom(start: MazeState): Cell[] {
  const cells = [start.arm];
  for (let state = start; !state.delivered && Number.isFinite(stepsToGo(state)); ) {
    const action = at(bestActions(state), 0);
    if (action.kind === "move") cells.push(action.cell);
    state = applyAction(state, action);
  }
  return cells;
}

/** A cell that lies far off the grid is drawn just outside it. */
function aimOf(state: MazeState, attempted: string | undefined): Cell | undefined {
  const cell = attempted && parseMazeReply(`Act: ${attempted}`, state).action?.cell;
  const near = (value: number, count: number): number => Math.max(-1, Math.min(count, value));
  return cell ? [near(cell[0], state.grid.rows), near(cell[1], state.grid.cols)] : undefined;
}

export const goalShapes = (at: Cell, text: string): Shape[] => [
  { kind: "square", at, outline: "green", size: 0.8 },
  { kind: "text", at, text },
];

export function mazePicture(state: MazeState, { attempted }: StepRecord): Picture {
  const { grid, arm, object, target, holding } = state;
  const aim = aimOf(state, attempted);
  return {
    grid: grid.lines(),
    trail: arm,
    shapes: [
      ...goalShapes(target, "T"),
      { kind: "line", through: shortestFrom(state), color: "green", dash: "dotted" },
      ...(holding
        ? []
        : ([
            { kind: "square", at: object, color: "amber", size: 0.48 },
            { kind: "text", at: object, text: "O", color: "black" },
          ] as const)),
      { kind: "disc", at: arm, color: "blue", ...(holding && { outline: "amber" }) },
      { kind: "text", at: arm, text: "A", color: "white" },
      ...(aim ? refusedMove(arm, aim) : []),
    ],
    label: `Maze with the arm at ${arm.join(", ")}`,
    caption: "Arm, Object, Target. Solid: the path taken. Dotted: a shortest way on. ✕: refused.",
  };
}
