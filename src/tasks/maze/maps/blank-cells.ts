/**
 * Separators carry no meaning in a text map, so a cell that was left blank would shift the rest of
 * its row. Whether a blank is a free cell or padding cannot be told, so such a map is refused.
 */
import { inputErrorAt, type Place } from "../../../core/errors.ts";

export interface DrawnRow {
  readonly text: string;
  readonly placeAt: (column: number) => Place;
}

interface Spaced extends DrawnRow {
  /** A spreadsheet's or Markdown's row, with one mark or none in each cell. */
  readonly isTable: boolean;
  /** Its cells, or else its characters, as `x` for a mark and a space for a blank. */
  readonly pattern: string;
}

function spacingOf(row: DrawnRow): Spaced {
  const cells = row.text
    .replace(/^ *\||\| *$|"/g, "")
    .split(/[,;|\t]/)
    .map((cell) => cell.replace(/\s/g, ""));
  const isTable = cells.length > 1 && cells.every(({ length }) => length <= 1);
  const pattern = isTable
    ? cells.map((cell) => (cell ? "x" : " ")).join("")
    : row.text.replace(/[,;|"]/g, "").replace(/./g, (one) => (one.trim() ? "x" : " "));
  return { ...row, isTable, pattern };
}

const differ = (rows: readonly Spaced[]): boolean =>
  new Set(rows.map(({ pattern }) => pattern.trimEnd())).size > 1;

function blankIn(rows: readonly Spaced[]): Spaced | undefined {
  const filled = rows.filter(({ pattern }) => pattern.includes("x"));
  const table = filled.filter(({ isTable }) => isTable);
  const hasBlank = ({ pattern }: Spaced): boolean => pattern.includes(" ");
  // Where dots mark the free cells, blanks that all rows share are only a margin.
  if (rows.some(({ text }) => text.includes(".")))
    return differ(table) ? table.find(({ pattern }) => pattern.includes(" x")) : undefined;
  if (table.length > 0) return rows.find((row) => row.isTable && hasBlank(row));
  const isUneven = ({ pattern }: Spaced): boolean =>
    new Set(pattern.trim().split("x").slice(1, -1)).size > 1;
  return differ(filled) ? filled.find(hasBlank) : filled.find(isUneven);
}

export function refuseBlankCells(rows: readonly DrawnRow[]): void {
  const row = blankIn(rows.map(spacingOf));
  if (row) throw inputErrorAt(row.placeAt(1), "a cell is blank; write . for each free cell");
}
