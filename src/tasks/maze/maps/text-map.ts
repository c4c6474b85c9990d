import { inputErrorAt, type Place } from "../../../core/errors.ts";
import { readText } from "../../../io/text.ts";
import { type Cell, Grid, MAX_SIDE, spellCell } from "../rules/grid.ts";
import { type DrawnRow, refuseBlankCells } from "./blank-cells.ts";
import { checkSize, type LoadedMap, type Piece, solvableMaze } from "./checks.ts";

const PIECE_OF: Readonly<Record<string, Piece>> = { A: "arm", O: "object", T: "target" };
const MARKS = "AOT#.";

export interface Drawing {
  readonly grid: Grid;
  readonly pieces: Partial<Record<Piece, { readonly cell: Cell; readonly place: Place }>>;
}

/** Spaces, tabs, commas, semicolons, bars and quotes only separate cells. */
function marksIn(text: string): { mark: string; column: number }[] {
  return Array.from(text.matchAll(/[^\s,;|"]/gu), (m) => ({
    mark: m[0].toUpperCase(),
    column: m.index + 1,
  }));
}

/**
 * A title or a note, not a row. A row with a typing mistake must not be skipped silently, so this
 * needs a real word: three letters together, two of them different and neither a map mark.
 */
function isRemark(text: string): boolean {
  const words = text.toUpperCase().match(/\p{L}{3,}/gu) ?? [];
  const hasWord = words.some((word) => new Set(word.replace(/[AOT]/g, "")).size >= 2);
  const marks = marksIn(text);
  return hasWord && marks.filter(({ mark }) => ".#".includes(mark)).length < marks.length / 3;
}

const isFilled = ({ text }: DrawnRow): boolean => /[^\s,;]/.test(text);

/** `lines` may include blank ones. */
export function readDrawing(lines: readonly DrawnRow[], whole: Place): Drawing {
  const rows = lines.filter(isFilled);
  const [first] = rows;
  if (!first) throw inputErrorAt(whole, "holds no map");
  const cols = marksIn(first.text).length;
  const obstacles: Cell[] = [];
  const pieces: Drawing["pieces"] = {};
  for (const [row, { text, placeAt }] of rows.entries()) {
    const marks = marksIn(text);
    const stray = marks.find(({ mark }) => !MARKS.includes(mark));
    if (stray) {
      const found = JSON.stringify(String.fromCodePoint(text.codePointAt(stray.column - 1) ?? 0));
      throw inputErrorAt(
        placeAt(stray.column),
        `unknown mark ${found}; a map has only A, O, T, # and .`,
      );
    }
    if (row >= MAX_SIDE || marks.length > MAX_SIDE)
      checkSize(rows.length, marks.length, placeAt(1));
    if (marks.length !== cols) {
      refuseBlankCells(lines);
      throw inputErrorAt(
        placeAt(1),
        `ragged map: this row has ${marks.length} cells and the first has ${cols}`,
      );
    }
    for (const [col, { mark, column }] of marks.entries()) {
      if (mark === "#") obstacles.push([row, col]);
      const piece = PIECE_OF[mark];
      if (!piece) continue;
      const earlier = pieces[piece];
      if (earlier) {
        throw inputErrorAt(
          placeAt(column),
          `a second ${piece} (${mark}); the first is at ${spellCell(earlier.cell)}`,
        );
      }
      pieces[piece] = { cell: [row, col], place: placeAt(column) };
    }
  }
  refuseBlankCells(lines);
  return { grid: new Grid(rows.length, cols, obstacles), pieces };
}

export function mazeFrom({ grid, pieces }: Drawing, whole: Place): LoadedMap {
  const need = (piece: Piece): { cell: Cell; place: Place } => {
    const found = pieces[piece];
    if (!found)
      throw inputErrorAt(whole, `the map has no ${piece} (${piece.charAt(0).toUpperCase()})`);
    return found;
  };
  const cells = { arm: need("arm").cell, object: need("object").cell, target: need("target").cell };
  return { start: solvableMaze(grid, cells, (piece) => need(piece).place), file: whole.file };
}

export function readTextMap(file: string): LoadedMap {
  const lines = readText(file)
    .split("\n")
    .map((text, i) => ({ text, placeAt: (column: number) => ({ file, line: i + 1, column }) }));
  const isRow = (line: DrawnRow): boolean => isFilled(line) && !isRemark(line.text);
  const [first, last] = [lines.findIndex(isRow), lines.findLastIndex(isRow)];
  const drawn = lines.filter((line, i) => (i >= first && i <= last) || !isFilled(line));
  return mazeFrom(readDrawing(drawn, { file }), { file });
}
