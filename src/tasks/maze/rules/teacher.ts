/**
 * The reasoning that training data teaches. Orient spreads a wave from the goal until it meets
 * the arm, and Decide walks it back. Each token then follows from a few earlier ones, which a
 * very small model learns exactly; naming a route at once does not scale past 5x5.
 */
import { at } from "../../../core/errors.ts";
import { type Cell, sameCell } from "./grid.ts";
import { listCells } from "./prompt.ts";
import { type MazeAction, type MazeState, spellAction } from "./rules.ts";
import { bestActions, distance, waveFrom } from "./solver.ts";

export const TRACE_WORDS = {
  arm: "Observe: arm at",
  fetch: ", must fetch the object at",
  deliver: ", must carry the object to",
  wave: "\nOrient: free cells by distance from there:",
  layer: " |",
  route: "\nDecide: route",
  arrived: "\nDecide: already there",
  act: "\nAct:",
} as const;

/** The four stages, ending in `action`, which is the best one unless given. */
export function teachMaze(state: MazeState, action?: MazeAction): string {
  const { grid, arm, holding } = state;
  const goal = holding ? state.target : state.object;
  const moves = distance(grid, arm, goal);
  const layers = waveFrom(grid, goal).slice(0, moves + 1);
  const last = at(layers, moves);
  layers[moves] = last.slice(0, last.findIndex((cell) => sameCell(cell, arm)) + 1);

  const route: Cell[] = [];
  for (let left = moves - 1; left >= 0; left--) {
    const around = grid.freeNeighbours(route.at(-1) ?? arm);
    const nearer = around.filter((cell) => distance(grid, cell, goal) === left);
    route.push(at(nearer, 0));
  }

  const w = TRACE_WORDS;
  return [
    w.arm + listCells([arm]) + (holding ? w.deliver : w.fetch) + listCells([goal]),
    w.wave + layers.map(listCells).join(w.layer),
    moves === 0 ? w.arrived : w.route + listCells(route),
    `${w.act} ${spellAction(action ?? at(bestActions(state), 0))}`,
  ].join("");
}
