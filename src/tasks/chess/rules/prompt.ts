import type { Message } from "../../../core/contracts.ts";
import { type Board, kindOf, nameOf, other, type Side, type Square } from "./board.ts";
import { squaresOf } from "./geometry.ts";

export const CHESS_PROMPT_VERSION = 1;

const RULES = `You are playing chess. Choose a strong legal move.
A piece is written as its letter and its square: K king, Q queen, R rook, B bishop, N knight, P pawn. White's letters are capitals and Black's are small, so Ke1 is the white king on e1 and nf6 is a black knight on f6.
Write your move in UCI: the square it leaves, then the square it enters, like g1f3. Castle by moving the king, like e1g1. Add the new piece when a pawn promotes, like e7e8q.
Answer in four lines:
Observe: where your king is, and any check or pin
Orient: what is attacked on each side
Decide: the piece to move and where it can go
Act: one move in UCI`;

export const BOARD_WORDS = {
  w: "You play White.",
  b: "You play Black.",
  castling: "\nYour castling rights:",
  kingside: " kingside",
  queenside: " queenside",
  enPassant: "\nEn passant square:",
  none: " none",
  theirs: "\nYour opponent's pieces:",
  yours: "\nYour pieces:",
  question: "\nWhat is your move? Give Observe, Orient, Decide and Act.",
} as const;

/** The same in every prompt. Without the worked turn, small models only echo the headings. */
export const CHESS_PREAMBLE: readonly Message[] = [
  { role: "system", content: RULES },
  {
    role: "user",
    content: `First, an example.
You play White.
Your castling rights: none
Your opponent's pieces: pg7 rd5 kg8
Your pieces: Pg2 Nc3 Kg1${BOARD_WORDS.question}`,
  },
  {
    role: "assistant",
    content: `Observe: my king is on g1, not in check, and nothing is pinned.
Orient: nothing of mine is attacked, and Nc3 attacks rd5.
Decide: Nc3 can take the rook on d5.
Act: c3d5`,
  },
];

/** ` Ke1` for a piece, ` e4` for an empty square. */
export function spellSquare(board: Board, square: Square): string {
  return ` ${board.pieces[square]}${nameOf(square)}`;
}

/** Pawns first and the king last: each piece is read after those most likely to stand in its way. */
export function piecesInOrder(board: Board, side: Side): Square[] {
  const order = (square: Square): number => "pnbrqk".indexOf(kindOf(board.pieces[square]));
  return squaresOf(board, side).sort((a, b) => order(a) - order(b));
}

export interface Hints {
  readonly history?: readonly string[] | undefined;
  readonly legalMoves?: readonly string[] | undefined;
}

export function describeBoard(board: Board, { history, legalMoves }: Hints = {}): Message[] {
  const w = BOARD_WORDS;
  const { turn, castling, enPassant } = board;
  const list = (side: Side): string =>
    piecesInOrder(board, side)
      .map((square) => spellSquare(board, square))
      .join("");
  const kingside = castling.includes(turn === "w" ? "K" : "k") ? w.kingside : "";
  const queenside = castling.includes(turn === "w" ? "Q" : "q") ? w.queenside : "";
  const content = [
    w[turn],
    history ? `\nMoves so far: ${history.join(" ") || "none"}` : "",
    w.castling + (kingside + queenside || w.none),
    enPassant === undefined ? "" : `${w.enPassant} ${nameOf(enPassant)}`,
    w.theirs + list(other(turn)),
    w.yours + list(turn),
    legalMoves ? `\nLegal moves: ${legalMoves.join(" ")}` : "",
    w.question,
  ].join("");
  return [...CHESS_PREAMBLE, { role: "user", content }];
}
