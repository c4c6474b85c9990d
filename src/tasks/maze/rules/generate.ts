import { at, InputError } from "../../../core/errors.ts";
import { Random } from "../../../core/random.ts";
import type { Split } from "../../../core/teaching/split.ts";
import { type Cell, Grid, sameCell } from "./grid.ts";
import { type MazeState, startOf } from "./rules.ts";
import { waveFrom } from "./solver.ts";

/** Both ends are included. */
export type Range = readonly [min: number, max: number];

export interface MazeShape {
  readonly rows: Range;
  readonly cols: Range;
  /** An obstacle count. Without it, `density` applies. */
  readonly obstacles?: Range | undefined;
  /** The share of cells that are blocked. */
  readonly density?: Range | undefined;
}

/** The paper's 2 to 5 obstacles in 25 cells. */
const DEFAULT_DENSITY: Range = [0.08, 0.2];
/** The arm, the object and the target start on different cells. */
export const MIN_FREE_CELLS = 3;
const MAX_ATTEMPTS = 20_000;

/**
 * Every third free cell of a layout, from an offset that the layout fixes, may be a trial's
 * target; only the others may be a target in training data. A prompt names the layout and the
 * target, so no generated trial shares a prompt with any training example, whatever the seeds.
 */
export function targetsFor(grid: Grid, split: Split): Cell[] {
  const offset = new Random("split", ...grid.lines()).int(0, 2);
  const free = grid.cells().filter((cell) => grid.isFree(cell));
  return free.filter((_, i) => (i % 3 === offset) === (split === "trial"));
}

export function obstacleRange({ obstacles, density }: MazeShape, cells: number): Range {
  if (obstacles) return obstacles;
  const [low, high] = density ?? DEFAULT_DENSITY;
  const rounding = 1e-9;
  const min = Math.ceil(low * cells - rounding);
  const max = Math.floor(high * cells + rounding);
  const nearest = Math.round(((low + high) / 2) * cells);
  return min <= max ? [min, max] : [nearest, nearest];
}

/** Uniform over the solvable placements in a layout; undefined when it has none. */
export function placeOn(grid: Grid, split: Split, random: Random): MazeState | undefined {
  const regions = new Map<number, Cell[]>();
  const regionOf = (cell: Cell): Cell[] => {
    const known = regions.get(grid.indexOf(cell));
    if (known) return known;
    const region = waveFrom(grid, cell).flat();
    for (const member of region) regions.set(grid.indexOf(member), region);
    return region;
  };
  const target = random.pickWeighted(targetsFor(grid, split), (cell) => {
    const others = regionOf(cell).length - 1;
    return others * (others - 1);
  });
  if (!target) return undefined;
  const others = regionOf(target).filter((cell) => !sameCell(cell, target));
  const chosen = random.sample(others, 2);
  return startOf(grid, at(chosen, 0), at(chosen, 1), target);
}

export function drawSize(shape: MazeShape, random: Random): [rows: number, cols: number] {
  for (;;) {
    const [rows, cols] = [random.int(...shape.rows), random.int(...shape.cols)];
    if (rows * cols >= MIN_FREE_CELLS) return [rows, cols];
  }
}

/** The size and the obstacle count are drawn once, so that redrawing cannot favour easy ones. */
export function generateMaze(shape: MazeShape, split: Split, random: Random): MazeState {
  const [rows, cols] = drawSize(shape, random);
  const [min, max] = obstacleRange(shape, rows * cols);
  const room = rows * cols - MIN_FREE_CELLS;
  const count = random.int(Math.min(min, room), Math.min(max, room));
  const cells = new Grid(rows, cols, []).cells();
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    const maze = placeOn(new Grid(rows, cols, random.sample(cells, count)), split, random);
    if (maze) return maze;
  }
  throw new InputError(
    `found no solvable ${rows}x${cols} maze with ${count} obstacles; use fewer obstacles`,
  );
}
