import { add, cross, dot, type Pose, unit, type Vec3 } from "./geometry.ts";

export type TableCell = readonly [row: number, col: number];

/** Rows and columns of cells on a flat surface, in the arm's `base` frame. */
export interface Lattice {
  readonly rows: number;
  readonly cols: number;
  /** The centre of cell (0,0), on the surface. */
  readonly originM: Vec3;
  readonly rowStepM: Vec3;
  readonly colStepM: Vec3;
}

/** What the arm works on, as a task reads it from a robot file: a maze's grid, or a board. */
export interface Table extends Lattice {
  /** Whether its place was measured, and is not an example's. */
  readonly taught: boolean;
  /** Nothing that stands on it is taller. */
  readonly tallestM: number;
  /** A height of the fingertips at which they, and what they hold, clear everything. */
  readonly travelM: number;
  /** More cells on the same surface, square to the table's own: a tray, say. */
  readonly beside?: readonly Lattice[];
}

/** On the surface at cell (0,0): x runs along a row, and z points up. */
export function frameOf({ originM, rowStepM, colStepM }: Lattice): Pose {
  const [x, z] = [unit(colStepM), unit(cross(rowStepM, colStepM))];
  return { x, y: cross(z, x), z, position: originM };
}

export function centreOf({ originM, rowStepM, colStepM }: Lattice, [row, col]: TableCell): Vec3 {
  return add(add(originM, rowStepM, row), colStepM, col);
}

/** The cell nearest to a point, in the lattice or not. */
export function cellUnder({ originM, rowStepM, colStepM }: Lattice, point: Vec3): TableCell {
  const up = cross(rowStepM, colStepM);
  const along = (step: Vec3, other: Vec3): number => {
    const across = cross(other, up);
    return Math.round(dot(add(point, originM, -1), across) / dot(step, across)) + 0;
  };
  return [along(rowStepM, colStepM), along(colStepM, rowStepM)];
}

export function contains({ rows, cols }: Lattice, [row, col]: TableCell): boolean {
  return row >= 0 && row < rows && col >= 0 && col < cols;
}

export function cellsOf({ rows, cols }: Lattice): TableCell[] {
  return Array.from({ length: rows * cols }, (_, i) => [Math.floor(i / cols), i % cols]);
}
