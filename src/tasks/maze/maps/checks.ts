import { basename } from "node:path";
import { inputErrorAt, type Place } from "../../../core/errors.ts";
import { type Cell, type Grid, MAX_SIDE, spellCell } from "../rules/grid.ts";
import { type MazeState, startOf } from "../rules/rules.ts";
import { distance } from "../rules/solver.ts";

/** A maze from a file. `line` tells the rows of a scenario apart. */
export interface LoadedMap {
  readonly start: MazeState;
  readonly file: string;
  readonly line?: number;
}

export const PIECES = ["arm", "object", "target"] as const;
export type Piece = (typeof PIECES)[number];

export function checkSize(rows: number, cols: number, place: Place): void {
  if (rows > MAX_SIDE || cols > MAX_SIDE) {
    throw inputErrorAt(
      place,
      `the map is too large: ${rows}x${cols}, and the limit is ${MAX_SIDE}x${MAX_SIDE}`,
    );
  }
}

export function checkOnGrid(grid: Grid, name: string, cell: Cell, place: Place): void {
  if (!grid.contains(cell)) {
    throw inputErrorAt(
      place,
      `the ${name} at ${spellCell(cell)} is off the ${grid.rows}x${grid.cols} grid`,
    );
  }
}

/** The checks that every format ends with. */
export function solvableMaze(
  grid: Grid,
  cells: Readonly<Record<Piece, Cell>>,
  placeOf: (piece: Piece) => Place,
): MazeState {
  for (const piece of PIECES) {
    checkOnGrid(grid, piece, cells[piece], placeOf(piece));
    if (!grid.isFree(cells[piece])) {
      throw inputErrorAt(
        placeOf(piece),
        `the ${piece} at ${spellCell(cells[piece])} is on an obstacle`,
      );
    }
  }
  for (const [from, to] of [
    ["arm", "object"],
    ["object", "target"],
  ] as const) {
    if (distance(grid, cells[from], cells[to]) === Infinity) {
      throw inputErrorAt(
        placeOf(to),
        `unsolvable: no path from the ${from} at ${spellCell(cells[from])} to the ${to} at ${spellCell(cells[to])}`,
      );
    }
  }
  return startOf(grid, cells.arm, cells.object, cells.target);
}

/** Fields for `episodes.jsonl`. */
export const originOf = ({ file, line }: LoadedMap): object => ({
  map: basename(file),
  ...(line !== undefined && { mapLine: line }),
});
