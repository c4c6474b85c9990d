/** Lichess's puzzle CSV. Its FEN comes before the opponent's move, which is the first one listed. */
import { CsvError, parse } from "csv-parse/sync";
import { inputErrorAt } from "../../core/errors.ts";
import { readText } from "../../io/text.ts";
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
/** Older exports have no header row. */
const LICHESS_COLUMNS = ["puzzleid", "fen", "moves", "rating"];

interface Row {
  readonly record: string[];
  readonly info: { readonly lines: number };
}

function rowsOf(file: string): Row[] {
  try {
    // No value that is read holds any of these separators, so all can be accepted at once.
    return parse(readText(file, PUZZLE_MEGABYTES), {
      delimiter: [",", ";", "\t", "|"],
      info: true,
      trim: true,
      relaxColumnCount: true,
      relaxQuotes: true,
      skipRecordsWithEmptyValues: true,
    }) as unknown as Row[];
  } catch (error) {
    if (error instanceof CsvError)
      throw inputErrorAt({ file, line: Number(error.lines) }, error.message);
    throw error;
  }
}

/** A rating is whole and below 10,000, so `1.493` and `1,493` can only be a grouped 1493. */
function ratingIn(text: string): number | undefined {
  if (text === "") return undefined;
  const rating = Number(text.replace(/^(\d)[.,'\s](\d{3})(?!\d*e)/i, "$1$2").replace(",", "."));
  return Number.isInteger(rating) && rating >= 0 && rating < 10_000 ? rating : Number.NaN;
}

export function readPuzzles(file: string): Puzzle[] {
  const rows = rowsOf(file);
  const namesIn = ({ record }: Row): string[] =>
    record.map((name) => name.toLowerCase().replace(/[^a-z]/g, ""));
  const headerAt = rows
    .slice(0, 50)
    .findIndex((row) => namesIn(row).some((name) => name === "fen" || name === "moves"));
  const header = rows[headerAt];
  const columns = header ? namesIn(header) : LICHESS_COLUMNS;
  const missing = ["FEN", "Moves"].find((name) => !columns.includes(name.toLowerCase()));
  if (missing) throw inputErrorAt({ file, line: header?.info.lines }, `no ${missing} column`);

  const puzzles = rows
    .slice(headerAt + 1)
    .filter((row) => namesIn(row).join() !== columns.join())
    .map(({ record, info }): Puzzle => {
      const refuse = (cause: string): Error => inputErrorAt({ file, line: info.lines }, cause);
      const field = (name: string): string => record[columns.indexOf(name)] ?? "";
      const result = readFen(field("fen"));
      if (result.problem !== undefined) throw refuse(`bad FEN: ${result.problem}`);
      const moves = field("moves").toLowerCase().split(/\s+/).filter(Boolean);
      if (moves.length === 0 || moves.length % 2 === 1)
        throw refuse("Moves must be the opponent's move and the answer, in pairs");
      let board = boardOf(result.fen);
      for (const move of moves) {
        if (!isLegal(board, move))
          throw refuse(`Moves: ${JSON.stringify(move.slice(0, 40))} is not legal`);
        board = afterUci(board, move);
      }
      const rating = ratingIn(field("rating"));
      if (Number.isNaN(rating))
        throw refuse(
          `Rating: expected a whole number, got ${JSON.stringify(field("rating").slice(0, 40))}`,
        );
      return {
        id: field("puzzleid") || `line ${info.lines}`,
        fen: result.fen,
        moves,
        rating,
      };
    });
  if (puzzles.length === 0) throw inputErrorAt({ file }, "holds no puzzles");
  return puzzles;
}
