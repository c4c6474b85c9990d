import type { Random } from "../../../core/random.ts";
import { type Cell, Grid } from "./grid.ts";

/**
 * Layouts like those people draw: winding corridors, or long walls with gaps. Scattered
 * obstacles almost never force a long detour, so training data mixes these in.
 */
export function drawnLayout(rows: number, cols: number, random: Random): Grid {
  const open = new Grid(rows, cols, []);
  const walls = random.float() < 0.6 ? corridorWalls(open, random) : straightWalls(open, random);
  const gaps = random.pick([0, 0, 0.05, 0.15]);
  return new Grid(
    rows,
    cols,
    walls.filter(() => random.float() >= gaps),
  );
}

/** A depth-first dig that never breaks into a corridor it has already made. */
function corridorWalls(open: Grid, random: Random): Cell[] {
  const dug = new Set<number>();
  const isDug = (cell: Cell): boolean => dug.has(open.indexOf(cell));
  const dig = (cell: Cell): void => {
    dug.add(open.indexOf(cell));
    const around = open.freeNeighbours(cell);
    for (const next of random.sample(around, around.length)) {
      if (!isDug(next) && open.freeNeighbours(next).filter(isDug).length === 1) dig(next);
    }
  };
  dig(random.pick(open.cells()));
  return open.cells().filter((cell) => !isDug(cell));
}

function straightWalls(open: Grid, random: Random): Cell[] {
  const axis = random.pick([0, 1] as const);
  const walls: Cell[] = [];
  const length = axis === 0 ? open.rows : open.cols;
  for (let line = random.int(0, 2); line < length; line += random.pick([2, 2, 3, 4])) {
    const wall = open.cells().filter((cell) => cell[axis] === line);
    wall.splice(random.pick([0, wall.length - 1, random.int(0, wall.length - 1)]), 1);
    walls.push(...wall);
  }
  return walls;
}
