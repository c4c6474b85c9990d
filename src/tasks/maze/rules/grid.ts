export const MAX_SIDE = 64;

/** `[row, col]`, from 0 at the top left. */
export type Cell = readonly [row: number, col: number];

export function sameCell(a: Cell, b: Cell): boolean {
  return a[0] === b[0] && a[1] === b[1];
}

export function spellCell([row, col]: Cell): string {
  return `(${row},${col})`;
}

/** The part of a maze that does not change. Every list of cells is in reading order. */
export class Grid {
  readonly rows: number;
  readonly cols: number;
  readonly obstacles: readonly Cell[];
  readonly #blocked: Uint8Array;
  #key: string | undefined;

  constructor(rows: number, cols: number, obstacles: readonly Cell[]) {
    this.rows = rows;
    this.cols = cols;
    this.#blocked = new Uint8Array(rows * cols);
    for (const cell of obstacles) this.#blocked[this.indexOf(cell)] = 1;
    this.obstacles = this.cells().filter((cell) => !this.isFree(cell));
  }

  /** Equal for equal layouts. */
  get key(): string {
    return (this.#key ??= this.#blocked.reduce(
      (text, blocked, i) =>
        text + (i > 0 && i % this.cols === 0 ? "/" : "") + (blocked ? "#" : "."),
      "",
    ));
  }

  indexOf(cell: Cell): number {
    return cell[0] * this.cols + cell[1];
  }

  contains(cell: Cell): boolean {
    const row = cell[0];
    const col = cell[1];
    const whole = Number.isInteger(row) && Number.isInteger(col);
    return whole && row >= 0 && row < this.rows && col >= 0 && col < this.cols;
  }

  isFree(cell: Cell): boolean {
    return this.contains(cell) && this.#blocked[this.indexOf(cell)] === 0;
  }

  cells(): Cell[] {
    const cells: Cell[] = [];
    for (let row = 0; row < this.rows; row++) {
      for (let col = 0; col < this.cols; col++) cells.push([row, col]);
    }
    return cells;
  }

  freeNeighbours([row, col]: Cell): Cell[] {
    const around: Cell[] = [
      [row - 1, col],
      [row, col - 1],
      [row, col + 1],
      [row + 1, col],
    ];
    return around.filter((cell) => this.isFree(cell));
  }

  /** One string per row: `#` for an obstacle, `.` for a free cell. */
  lines(): string[] {
    return this.key.split("/");
  }
}
