/** Exact costs for one agent, by Dijkstra's search: a baseline, a teacher and a yardstick. */
import TinyQueue from "tinyqueue";
import { at } from "../../../core/errors.ts";
import type { Cell, Grid } from "../../maze/rules/grid.ts";
import { blockOf, type ControlState, DIRECTIONS, lengthOf, type Move, moved } from "./rules.ts";

/** The least cost to `goal` from each cell, by its index; Infinity where there is no way. */
export function costsTo(grid: Grid, goal: Cell, costOf: (move: Move) => number): Float64Array {
  const costs = new Float64Array(grid.rows * grid.cols).fill(Infinity);
  costs[grid.indexOf(goal)] = 0;
  const queue = new TinyQueue([{ cell: goal, cost: 0 }], (a, b) => a.cost - b.cost);
  for (let next; (next = queue.pop()); ) {
    if (next.cost > at(costs, grid.indexOf(next.cell))) continue;
    for (const move of DIRECTIONS) {
      const [cell, cost] = [moved(next.cell, move), next.cost + costOf(move)];
      if (blockOf(grid, next.cell, cell) || cost >= at(costs, grid.indexOf(cell))) continue;
      costs[grid.indexOf(cell)] = cost;
      queue.push({ cell, cost });
    }
  }
  return costs;
}

/** An episode keeps its list of goals from state to state. */
const lengthFields = new WeakMap<ControlState["goals"], Float64Array>();

/** A lone agent's shortest way from `from`, where a diagonal is √2 long. */
export function lengthToGo({ grid, agents, goals }: ControlState, from = at(agents, 0)): number {
  const field = lengthFields.get(goals) ?? costsTo(grid, at(goals, 0), lengthOf);
  lengthFields.set(goals, field);
  return at(field, grid.indexOf(from));
}

/** Sums of √2 in another order differ in their last bits. */
export const tidy = (length: number): number => Math.abs(Number(length.toFixed(8)));

/** The length that a lone agent's legal move adds to its shortest way. */
export function regretOf(state: ControlState, move: Move): number {
  const to = moved(at(state.agents, 0), move);
  return tidy(lengthOf(move) + lengthToGo(state, to) - lengthToGo(state));
}

/** Every move that starts a lone agent's shortest way. Diagonals come first, as in the paper. */
export function bestMoves(state: ControlState): Move[] {
  const from = at(state.agents, 0);
  return DIRECTIONS.filter(
    (move) => !blockOf(state.grid, from, moved(from, move)) && regretOf(state, move) === 0,
  ).sort((a, b) => b.length - a.length);
}
