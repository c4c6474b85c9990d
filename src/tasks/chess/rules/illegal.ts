/** Says why a move that chess.js does not list is illegal. */
import type { Rejection } from "../../../core/outcomes.ts";
import { type Board, fileOf, kindOf, type Square, sideOf, squareOf } from "./board.ts";
import { attackRays, promotes, pushRay, reachOf } from "./geometry.ts";
import { candidatesFor } from "./notation.ts";

/** The words that follow the move in each reason's message. */
export const ILLEGAL_REASONS = {
  no_such_piece: " is illegal: you have no such piece there.",
  own_piece: " is illegal: your own piece is on the target square.",
  wrong_pattern: " is illegal: that piece does not move that way.",
  path_blocked: " is illegal: another piece is in the way.",
  king_in_check: " is illegal: it leaves your king in check.",
  bad_promotion: " is illegal: a pawn on the last rank, and only there, becomes q, r, b or n.",
  bad_castling: " is illegal: you cannot castle that way now.",
  off_board: " is illegal: there is no such square.",
  null_move: " is illegal: you cannot pass.",
} as const;

export type IllegalReason = keyof typeof ILLEGAL_REASONS;

export function illegal(move: string, reason: IllegalReason): Rejection {
  return { outcome: "illegal_move", reason, message: move + ILLEGAL_REASONS[reason] };
}

function isCastlingTry({ pieces, turn }: Board, from: Square, to: Square): boolean {
  const home = turn === "w" ? 4 : 60;
  const ontoRook = kindOf(pieces[to]) === "r" && sideOf(pieces[to]) === turn;
  const steps = to - from;
  return (
    kindOf(pieces[from]) === "k" &&
    from === home &&
    (Math.abs(steps) === 2 || (ontoRook && (steps === 3 || steps === -4)))
  );
}

/** `move` is two squares and perhaps a letter. The first reason that applies is given. */
export function reasonAgainst(board: Board, move: string): IllegalReason {
  if (!/^([a-h][1-8]){2}/.test(move)) return "off_board";
  const [from, to, promotion] = [squareOf(move), squareOf(move.slice(2)), move.slice(4)];
  const piece = board.pieces[from] ?? "";
  if (sideOf(piece) !== board.turn) return "no_such_piece";
  if (isCastlingTry(board, from, to)) return "bad_castling";
  if (from !== to && sideOf(board.pieces[to]) === board.turn) return "own_piece";
  if (!reachOf(board, from).includes(to)) {
    const isPush = kindOf(piece) === "p" && fileOf(from) === fileOf(to);
    const lines =
      kindOf(piece) !== "p" ? attackRays(piece, from) : isPush ? [pushRay(board.turn, from)] : [];
    return lines.some((ray) => ray.includes(to)) ? "path_blocked" : "wrong_pattern";
  }
  const allowed = promotes(board, from, to) ? /^[qrbn]$/ : /^$/;
  return allowed.test(promotion) ? "king_in_check" : "bad_promotion";
}

/** Reasons by how nearly legal the move is. */
const NEARNESS: readonly IllegalReason[] = [
  "king_in_check",
  "bad_promotion",
  "bad_castling",
  "path_blocked",
  "own_piece",
  "wrong_pattern",
];

/** For SAN that names no legal move: the reason for the piece that comes nearest to making it. */
export function reasonAgainstSan(board: Board, san: string): IllegalReason {
  if (san.startsWith("O-O")) return "bad_castling";
  const reasons = (candidatesFor(board, san) ?? []).map((move) => reasonAgainst(board, move));
  return NEARNESS.find((reason) => reasons.includes(reason)) ?? "no_such_piece";
}
