/** Exact answers by breadth-first search: a baseline, a teacher and a yardstick, never a prompt. */
import { at } from "../../../core/errors.ts";
import type { Cell, Grid } from "./grid.ts";
import { applyAction, legalActions, type MazeAction, type MazeState } from "./rules.ts";

/** Layer `n` holds the cells `n` moves from `goal`, in reading order. */
export function waveFrom(grid: Grid, goal: Cell): Cell[][] {
  const seen = new Uint8Array(grid.rows * grid.cols);
  seen[grid.indexOf(goal)] = 1;
  const layers: Cell[][] = [];
  for (let layer = [goal]; layer.length > 0; ) {
    layers.push(layer);
    const next: Cell[] = [];
    for (const cell of layer) {
      for (const neighbour of grid.freeNeighbours(cell)) {
        if (seen[grid.indexOf(neighbour)]) continue;
        seen[grid.indexOf(neighbour)] = 1;
        next.push(neighbour);
      }
    }
    layer = next.sort((a, b) => grid.indexOf(a) - grid.indexOf(b));
  }
  return layers;
}

const distanceFields = new WeakMap<Grid, Map<number, Float32Array>>();

/** Moves between two free cells; Infinity where there is no way. */
export function distance(grid: Grid, from: Cell, goal: Cell): number {
  const fields = distanceFields.get(grid) ?? new Map<number, Float32Array>();
  distanceFields.set(grid, fields);
  let field = fields.get(grid.indexOf(goal));
  if (!field) {
    // The rows of a scenario share one grid, so keep only an episode's worth of goals.
    if (fields.size >= 4) fields.clear();
    field = new Float32Array(grid.rows * grid.cols).fill(Infinity);
    for (const [moves, layer] of waveFrom(grid, goal).entries()) {
      for (const cell of layer) field[grid.indexOf(cell)] = moves;
    }
    fields.set(grid.indexOf(goal), field);
  }
  return at(field, grid.indexOf(from));
}

/** The fewest steps that solve the maze, pick and drop included. */
export function stepsToGo({ grid, arm, object, target, holding, delivered }: MazeState): number {
  if (delivered) return 0;
  if (holding) return distance(grid, arm, target) + 1;
  return distance(grid, arm, object) + distance(grid, object, target) + 2;
}

/** Steps that a legal action adds to the shortest solution. */
export function regretOf(state: MazeState, action: MazeAction): number {
  return 1 + stepsToGo(applyAction(state, action)) - stepsToGo(state);
}

/** Every action that starts a shortest solution, in reading order. */
export function bestActions(state: MazeState): MazeAction[] {
  return legalActions(state).filter((action) => regretOf(state, action) === 0);
}
