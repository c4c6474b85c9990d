/** Lichess's puzzle CSV. Its FEN comes before the opponent's move, which is the first one listed. */
import { inputErrorAt } from "../../core/errors.ts";
import { type Format, readAs } from "../../io/kinds.ts";
import { type Column, readTable } from "../../io/table.ts";
import { quoted, readText } from "../../io/text.ts";
import { afterUci, boardOf } from "./rules/board.ts";
import { readFen } from "./rules/fen.ts";
import { isLegal } from "./rules/geometry.ts";

export interface Puzzle {
  readonly id: string;
  readonly fen: string;
  readonly moves: readonly string[];
  readonly rating: number | undefined;
}

const PUZZLE_MEGABYTES = 128;
const PUZZLES: Format = {
  expected: "Lichess's puzzle CSV, with FEN and Moves columns, which may be gzipped",
  kinds: ["a table of puzzles"],
};
/** In the order of Lichess's older exports, which have no header row. */
const COLUMNS: readonly Column[] = [
  { names: ["PuzzleId"], optional: true },
  { names: ["FEN"] },
  { names: ["Moves"] },
  { names: ["Rating"], optional: true },
];

/** A rating is whole and below 10,000, so `1.493` and `1,493` can only be a grouped 1493. */
function ratingIn(text: string): number | undefined {
  if (text === "") return undefined;
  const rating = Number(text.replace(/^(\d)[.,'\s](\d{3})(?!\d*e)/i, "$1$2").replace(",", "."));
  if (Number.isInteger(rating) && rating >= 0 && rating < 10_000) return rating;
  throw new RangeError(`Rating: expected a whole number, got ${quoted(text)}`);
}

function puzzleIn([id, fen = "", solution = "", rating = ""]: string[], line: number): Puzzle {
  const result = readFen(fen);
  if (result.problem !== undefined) throw new RangeError(`bad FEN: ${result.problem}`);
  const moves = solution.toLowerCase().split(/\s+/);
  if (moves.length % 2 === 1)
    throw new RangeError("Moves must be the opponent's move and the answer, in pairs");
  let board = boardOf(result.fen);
  for (const move of moves) {
    if (!isLegal(board, move)) throw new RangeError(`Moves: ${quoted(move)} is not legal`);
    board = afterUci(board, move);
  }
  return { id: id || `line ${line}`, fen: result.fen, moves, rating: ratingIn(rating) };
}

/** Rows after the first `limit` are not read. */
export function readPuzzles(file: string, limit?: number): Puzzle[] {
  return readAs(file, PUZZLES, () => {
    const puzzles: Puzzle[] = [];
    const add = (values: string[], line: number): void => void puzzles.push(puzzleIn(values, line));
    readTable(file, readText(file, PUZZLE_MEGABYTES), COLUMNS, add, { limit, mayLackHeader: true });
    if (puzzles.length === 0) throw inputErrorAt({ file }, "holds no puzzles");
    return puzzles;
  });
}
