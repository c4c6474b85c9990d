import type { Rejection } from "../../../core/outcomes.ts";
import { type Cell, type Grid, sameCell, spellCell } from "./grid.ts";

export interface MazeState {
  readonly grid: Grid;
  readonly arm: Cell;
  /** The arm's cell while the object is held. */
  readonly object: Cell;
  readonly target: Cell;
  readonly holding: boolean;
  /** The object has been dropped on the target. Starting there is not enough. */
  readonly delivered: boolean;
}

export interface MazeAction {
  readonly kind: "move" | "pick" | "drop";
  readonly cell: Cell;
}

export function startOf(grid: Grid, arm: Cell, object: Cell, target: Cell): MazeState {
  return { grid, arm, object, target, holding: false, delivered: false };
}

export function spellAction({ kind, cell }: MazeAction): string {
  return kind + spellCell(cell);
}

/** Each reason's outcome, and the words that follow the action in its message. */
export const MAZE_REASONS = {
  off_grid: ["invalid_move", " is off the grid."],
  standstill: ["invalid_move", " does not move the arm."],
  diagonal: ["invalid_move", " is diagonal."],
  jump: ["invalid_move", " is more than one cell away."],
  obstacle: ["collision", " hits an obstacle."],
  not_at_arm: ["bad_pick_or_drop", " is not on the arm's cell."],
  already_holding: ["bad_pick_or_drop", " fails: the arm already holds the object."],
  no_object: ["bad_pick_or_drop", " fails: the object is not there."],
  not_holding: ["bad_pick_or_drop", " fails: the arm holds nothing."],
  off_target: ["bad_pick_or_drop", " is not on the target."],
} as const;

type Reason = keyof typeof MAZE_REASONS;

function moveFlaw({ grid, arm }: MazeState, cell: Cell): Reason | undefined {
  if (!grid.contains(cell)) return "off_grid";
  const rowStep = Math.abs(cell[0] - arm[0]);
  const colStep = Math.abs(cell[1] - arm[1]);
  if (rowStep + colStep === 0) return "standstill";
  if (rowStep === 1 && colStep === 1) return "diagonal";
  if (rowStep + colStep > 1) return "jump";
  return grid.isFree(cell) ? undefined : "obstacle";
}

function flawOf(state: MazeState, { kind, cell }: MazeAction): Reason | undefined {
  if (kind === "move") return moveFlaw(state, cell);
  if (!sameCell(cell, state.arm)) return "not_at_arm";
  if (kind === "pick") {
    if (state.holding) return "already_holding";
    return sameCell(cell, state.object) ? undefined : "no_object";
  }
  if (!state.holding) return "not_holding";
  return sameCell(cell, state.target) ? undefined : "off_target";
}

export function checkAction(state: MazeState, action: MazeAction): Rejection | undefined {
  const reason = flawOf(state, action);
  if (reason === undefined) return undefined;
  const [outcome, words] = MAZE_REASONS[reason];
  return { outcome, reason, message: spellAction(action) + words };
}

export function legalActions(state: MazeState): MazeAction[] {
  const candidates: MazeAction[] = [
    ...state.grid.freeNeighbours(state.arm).map((cell): MazeAction => ({ kind: "move", cell })),
    { kind: "pick", cell: state.arm },
    { kind: "drop", cell: state.arm },
  ];
  return candidates.filter((action) => flawOf(state, action) === undefined);
}

/** The action must be legal. */
export function applyAction(state: MazeState, { kind, cell }: MazeAction): MazeState {
  if (kind === "pick") return { ...state, holding: true };
  if (kind === "drop") return { ...state, holding: false, delivered: true };
  return { ...state, arm: cell, object: state.holding ? cell : state.object };
}
