/**
 * A plain 64-square board, for writing prompts, explaining illegal moves and making training
 * data, where chess.js is a hundred times too slow. It never judges a game: chess.js does.
 */
import { at } from "../../../core/errors.ts";

export type Side = "w" | "b";
/** 0 is a1, 7 is h1 and 63 is h8. */
export type Square = number;

export interface Board {
  /** A FEN letter for each square, or "" where it is empty. */
  readonly pieces: readonly string[];
  readonly turn: Side;
  /** Any of `KQkq`. */
  readonly castling: string;
  /** Set only when a pawn stands ready to capture there. */
  readonly enPassant: Square | undefined;
}

export const START_FEN = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";
export const SIDE_NAMES = { w: "White", b: "Black" } as const;
export const SQUARES: readonly Square[] = Array.from({ length: 64 }, (_, square) => square);

export const fileOf = (square: Square): number => square & 7;
export const rankOf = (square: Square): number => square >> 3;
export const other = (side: Side): Side => (side === "w" ? "b" : "w");

const NAMES = SQUARES.map((square) => "abcdefgh".charAt(fileOf(square)) + (rankOf(square) + 1));

export const nameOf = (square: Square): string => at(NAMES, square);
/** `name` must be like `e4`. */
export const squareOf = (name: string): Square =>
  name.charCodeAt(0) - 97 + 8 * (name.charCodeAt(1) - 49);

export function sideOf(piece: string | undefined): Side | undefined {
  return piece ? (piece < "a" ? "w" : "b") : undefined;
}

const KINDS: Readonly<Record<string, string>> = { P: "p", N: "n", B: "b", R: "r", Q: "q", K: "k" };

/** The lower-case letter of a piece of either side. */
export const kindOf = (piece = ""): string => KINDS[piece] ?? piece;
export const pieceOf = (side: Side, kind: string): string =>
  side === "w" ? kind.toUpperCase() : kind;
export const kingOf = (board: Board, side: Side): Square =>
  board.pieces.indexOf(side === "w" ? "K" : "k");

/** The FEN must be well formed. */
export function boardOf(fen: string): Board {
  const [placement = "", turn, castling = "-", enPassant = "-"] = fen.split(" ");
  const marks = placement
    .split("/")
    .reverse()
    .join("")
    .replace(/\d/g, (n) => ".".repeat(Number(n)));
  return {
    pieces: Array.from(marks, (mark) => (mark === "." ? "" : mark)),
    turn: turn === "b" ? "b" : "w",
    castling: castling.replace("-", ""),
    enPassant: enPassant === "-" ? undefined : squareOf(enPassant),
  };
}

/** Eight lines, the eighth rank first, with `.` for an empty square. */
export function ranksOf({ pieces }: Pick<Board, "pieces">): string[] {
  const marks = pieces.map((piece) => piece || ".").join("");
  return [7, 6, 5, 4, 3, 2, 1, 0].map((rank) => marks.slice(8 * rank, 8 * rank + 8));
}

export function drawBoard(board: Pick<Board, "pieces">): string {
  const ranks = ranksOf(board).map((rank, i) => `${8 - i}  ${rank.split("").join(" ")}`);
  return [...ranks, "   a b c d e f g h"].join("\n");
}

/** A FEN's first field. */
export function placementOf(board: Pick<Board, "pieces">): string {
  return ranksOf(board)
    .join("/")
    .replace(/\.+/g, (gap) => String(gap.length));
}

export function fenOf(board: Board): string {
  const enPassant = board.enPassant === undefined ? "-" : nameOf(board.enPassant);
  return `${placementOf(board)} ${board.turn} ${board.castling || "-"} ${enPassant} 0 1`;
}

const RIGHTS_LOST: Readonly<Record<Square, RegExp>> = {
  0: /Q/,
  4: /[KQ]/g,
  7: /K/,
  56: /q/,
  60: /[kq]/g,
  63: /k/,
};

/** The board after a move, which is taken on trust. */
export function afterMove(board: Board, from: Square, to: Square, promotion = ""): Board {
  const pieces = board.pieces.slice();
  const piece = at(pieces, from);
  const kind = kindOf(piece);
  pieces[from] = "";
  pieces[to] = promotion ? pieceOf(board.turn, promotion) : piece;
  if (kind === "p" && to === board.enPassant) pieces[8 * rankOf(from) + fileOf(to)] = "";
  if (kind === "k" && Math.abs(to - from) === 2) {
    const corner = to > from ? from + 3 : from - 4;
    pieces[(from + to) / 2] = at(pieces, corner);
    pieces[corner] = "";
  }
  const turn = other(board.turn);
  const canBeTaken =
    kind === "p" &&
    Math.abs(to - from) === 16 &&
    [to - 1, to + 1].some(
      (beside) => rankOf(beside) === rankOf(to) && pieces[beside] === pieceOf(turn, "p"),
    );
  let { castling } = board;
  for (const lost of [RIGHTS_LOST[from], RIGHTS_LOST[to]])
    if (lost) castling = castling.replace(lost, "");
  return { pieces, turn, castling, enPassant: canBeTaken ? (from + to) / 2 : undefined };
}

export function afterUci(board: Board, uci: string): Board {
  return afterMove(board, squareOf(uci), squareOf(uci.slice(2)), uci.slice(4));
}
