/** One opening as its book writes it, and the playing of it, which is put off until it is needed. */
import { at, inputErrorAt } from "../../../core/errors.ts";
import { lineAt, quoted } from "../../../io/text.ts";
import { afterUci, type Board, boardOf, fenOf, START_FEN } from "../rules/board.ts";
import { readFen } from "../rules/fen.ts";
import { isLegal } from "../rules/geometry.ts";
import { candidatesFor } from "../rules/notation.ts";
import type { Opening } from "../rules/openings.ts";

/** A book's text, and the file that errors name. */
export interface BookText {
  readonly file: string;
  readonly text: string;
}

export interface Entry {
  /** Where in the text it starts, or where its FEN does. */
  readonly offset: number;
  readonly fen: string | undefined;
  /** In SAN or UCI, with a space between two. */
  readonly moves: string;
  readonly moveOffsets: readonly number[];
}

export interface Played extends Opening {
  /** Equal for openings that end alike. */
  readonly position: string;
  readonly offset: number;
}

export const refusal = ({ file, text }: BookText, offset: number, cause: string): Error =>
  inputErrorAt({ file, line: lineAt(text, offset) }, cause);

/** Castling rights by file, as Shredder writes them, or for a king and a rook that are not at home. */
function isChess960(fen: string): boolean {
  const [placement = "", , castling = ""] = fen.trim().split(/\s+/, 3);
  if (/^[A-Ha-hKQkq]{1,4}$/.test(castling) && /[A-H]/i.test(castling)) return true;
  const ranks = placement.replace(/[1-8]/g, (count) => ".".repeat(Number(count))).split("/");
  return Object.entries({ K: /K.*R/, Q: /R.*K/, k: /k.*r/, q: /r.*k/ }).some(([right, order]) => {
    const rank = ranks[right < "a" ? 7 : 0] ?? "";
    const home = /k/i.test(right) ? /^....k..r$/i : /^r...k...$/i;
    return rank.length === 8 && castling.includes(right) && order.test(rank) && !home.test(rank);
  });
}

export const NOT_960 = "this is a Chess960 book; expected an EPD or PGN book of standard chess";

export function startOf(book: BookText, { fen, offset }: Entry): string {
  if (fen === undefined) return START_FEN;
  const result = readFen(fen);
  if (result.problem === undefined) return result.fen;
  throw refusal(book, offset, isChess960(fen) ? NOT_960 : `bad FEN: ${result.problem}`);
}

/** A first letter in lower case is a file where that makes a legal move, and else a piece. */
function movesMeant(board: Board, word: string): string[] {
  const readings = [word, word.charAt(0).toUpperCase() + word.slice(1)].map(
    (san) => candidatesFor(board, san) ?? [],
  );
  return (
    [[word], ...readings]
      .map((moves) => moves.filter((move) => isLegal(board, move)))
      .find(({ length }) => length > 0) ?? []
  );
}

export function playEntry(book: BookText, entry: Entry): Played {
  const fen = startOf(book, entry);
  let board = boardOf(fen);
  const moves = (entry.moves.match(/\S+/g) ?? []).map((word, i) => {
    const [move, second] = movesMeant(board, word);
    if (move === undefined || second !== undefined) {
      const cause = `${quoted(word)} is ${second ? "ambiguous" : "not a legal move"} here`;
      throw refusal(book, at(entry.moveOffsets, i), cause);
    }
    board = afterUci(board, move);
    return move;
  });
  return { fen, moves, position: fenOf(board), offset: entry.offset };
}
