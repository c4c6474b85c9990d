import { Fault } from "../../../core/errors.ts";
import type { Watched } from "../../../robot/rig.ts";
import { type Cell, Grid, sameCell, spellCell } from "../rules/grid.ts";
import type { MazeState } from "../rules/rules.ts";
import { stepsToGo } from "../rules/solver.ts";

export interface Scene {
  /** Left out while the object cannot be seen. */
  readonly object?: Cell | null | undefined;
  readonly target: Cell;
  readonly obstacles: readonly Cell[];
}

export interface Perception extends Watched {
  /** The newest scene. It is the same value until another arrives. */
  scene(): Scene | undefined;
}

/** The state as perception has it: the very same value when nothing differs. */
export function withScene(state: MazeState, scene: Scene | undefined): MazeState {
  if (!scene || state.delivered) return state;
  const { rows, cols } = state.grid;
  // Blocks may stand on the rest of the table, outside this maze.
  const seen = new Grid(
    rows,
    cols,
    scene.obstacles.filter((cell) => state.grid.contains(cell)),
  );
  const grid = seen.key === state.grid.key ? state.grid : seen;
  const object = (!state.holding && scene.object) || state.object;
  if (grid === state.grid && sameCell(object, state.object) && sameCell(scene.target, state.target))
    return state;

  const next = { ...state, grid, object, target: scene.target };
  for (const piece of ["arm", "object", "target"] as const) {
    if (grid.isFree(next[piece])) continue;
    const where = grid.contains(next[piece])
      ? "under an obstacle"
      : `outside the ${rows}x${cols} maze`;
    throw new Fault(`by perception, the ${piece} at ${spellCell(next[piece])} is ${where}`);
  }
  // No policy could go on from here, so none is marked down for it.
  if (stepsToGo(next) === Infinity)
    throw new Fault("by perception, the maze can no longer be solved");
  return next;
}
