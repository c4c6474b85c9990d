/** Agents move at once, in eight directions. As in Moving AI, no diagonal cuts an obstacle's corner. */

import { at } from "../../../core/errors.ts";
import type { Outcome, Rejection } from "../../../core/outcomes.ts";
import { type Cell, type Grid, sameCell, spellCell } from "../../maze/rules/grid.ts";
import type { ControlCategory } from "./names.ts";

const OFFSETS = {
  N: [-1, 0],
  NE: [-1, 1],
  E: [0, 1],
  SE: [1, 1],
  S: [1, 0],
  SW: [1, -1],
  W: [0, -1],
  NW: [-1, -1],
  WAIT: [0, 0],
} as const;

export type Move = keyof typeof OFFSETS;
export const MOVES = Object.keys(OFFSETS) as Move[];
export const DIRECTIONS = MOVES.filter((move) => move !== "WAIT");

/** One move for each agent, in their order. */
export type Moves = readonly Move[];

export interface ControlState {
  readonly grid: Grid;
  readonly agents: readonly Cell[];
  readonly goals: readonly Cell[];
}

export function categoryOf({ grid, agents }: ControlState): ControlCategory {
  const isFree = grid.obstacles.length === 0;
  return agents.length > 1 ? (isFree ? "MCF" : "MCO") : isFree ? "FOP" : "OP";
}

export const moved = (cell: Cell, move: Move): Cell => [
  cell[0] + OFFSETS[move][0],
  cell[1] + OFFSETS[move][1],
];

export const lengthOf = (move: Move): number =>
  move === "WAIT" ? 0 : move.length === 1 ? 1 : Math.SQRT2;

/** Undefined when the cells are more than one move apart. */
export function moveBetween(from: Cell, to: Cell): Move | undefined {
  return MOVES.find((move) => sameCell(moved(from, move), to));
}

export const CONTROL_REASONS = {
  off_grid: ["invalid_move", " would leave the grid."],
  lone_wait: ["invalid_move", " is not at its goal, and a lone agent cannot wait."],
  obstacle: ["collision", " would enter an obstacle."],
  corner: ["collision", " would cut the corner of an obstacle."],
  vertex: ["collision", " would end in the same cell."],
  swap: ["collision", " would swap cells."],
  crossing: ["collision", " would cross each other's diagonal."],
} as const satisfies Record<string, readonly [Outcome, string]>;

type Reason = keyof typeof CONTROL_REASONS;

export function blockOf(grid: Grid, from: Cell, to: Cell): Reason | undefined {
  if (!grid.contains(to)) return "off_grid";
  if (!grid.isFree(to)) return "obstacle";
  return grid.isFree([from[0], to[1]]) && grid.isFree([to[0], from[1]]) ? undefined : "corner";
}

/** Following another agent into the cell that it leaves is no conflict. */
export function conflictOf(
  from: Cell,
  to: Cell,
  otherFrom: Cell,
  otherTo: Cell,
): Reason | undefined {
  if (sameCell(to, otherTo)) return "vertex";
  const meetHalfway =
    from[0] + to[0] === otherFrom[0] + otherTo[0] && from[1] + to[1] === otherFrom[1] + otherTo[1];
  if (!meetHalfway) return undefined;
  return sameCell(to, otherFrom) ? "swap" : "crossing";
}

export const AGENT_COUNT: Rejection = {
  outcome: "unparseable",
  reason: "agent_count",
  message: "the action must give exactly one move for each agent.",
};

export function checkMoves({ grid, agents }: ControlState, moves: Moves): Rejection | undefined {
  if (moves.length !== agents.length) return AGENT_COUNT;
  const refuse = (reason: Reason, who: string): Rejection => {
    const [outcome, words] = CONTROL_REASONS[reason];
    return { outcome, reason, message: who + words };
  };
  const ends = agents.map((cell, i) => moved(cell, at(moves, i)));
  for (const [i, from] of agents.entries()) {
    const mustMove = agents.length === 1 && moves[i] === "WAIT";
    const block = mustMove ? "lone_wait" : blockOf(grid, from, at(ends, i));
    if (block) return refuse(block, `the agent at ${spellCell(from)}`);
    for (const [j, other] of agents.slice(0, i).entries()) {
      const conflict = conflictOf(from, at(ends, i), other, at(ends, j));
      if (conflict) return refuse(conflict, `agents ${j + 1} and ${i + 1}`);
    }
  }
  return undefined;
}

export function applyMoves(state: ControlState, moves: Moves): ControlState {
  return { ...state, agents: state.agents.map((cell, i) => moved(cell, at(moves, i))) };
}

export function isSolved({ agents, goals }: ControlState): boolean {
  return agents.every((cell, i) => sameCell(cell, at(goals, i)));
}

/** The comma tells `N` from `NE` when a model is held to one agent's moves at a time. */
export function spellMove(move: Move, agent: number, agents: number): string {
  return agents === 1 ? move : `${agent + 1}:${move}${agent + 1 < agents ? "," : ""}`;
}

export function spellMoves(moves: Moves): string {
  return moves.map((move, i) => spellMove(move, i, moves.length)).join(" ");
}

/** The moves in what `spellMoves` wrote, or in the start of it. */
export const movesIn = (spelled: string): Moves => (spelled.match(/[A-Z]+/g) ?? []) as Move[];
