import { validateFen } from "chess.js";
import { type Board, boardOf, kingOf, other, pieceOf, SIDE_NAMES } from "./board.ts";
import { checkersOf } from "./geometry.ts";

export type FenResult =
  { readonly fen: string; readonly problem?: undefined } | { readonly problem: string };

const CASTLING_HOMES = { K: [4, 7], Q: [4, 0], k: [60, 63], q: [60, 56] } as const;

/** What chess.js lets through, but would make it offer wrong moves or crash an engine. */
function impossibility(board: Board): string | undefined {
  const { pieces, turn, enPassant } = board;
  if (checkersOf(board, other(turn)).length > 0)
    return `${SIDE_NAMES[other(turn)]} is in check but not to move`;
  if (checkersOf(board, turn).length > 2) return "the king is in check from more than two pieces";
  for (const side of ["w", "b"] as const) {
    const count = (kind: string): number =>
      pieces.filter((piece) => piece === pieceOf(side, kind)).length;
    const promoted = Object.entries({ n: 2, b: 2, r: 2, q: 1 }).reduce(
      (sum, [kind, own]) => sum + Math.max(0, count(kind) - own),
      0,
    );
    if (count("p") + promoted > 8)
      return `${SIDE_NAMES[side]} has more pieces than a game can give`;
  }
  for (const [right, [king, rook]] of Object.entries(CASTLING_HOMES)) {
    const side = right < "a" ? "w" : "b";
    if (
      board.castling.includes(right) &&
      (kingOf(board, side) !== king || pieces[rook] !== pieceOf(side, "r"))
    ) {
      return `castling right ${right} needs the king and that rook on their first squares`;
    }
  }
  if (enPassant === undefined) return undefined;
  const ahead = turn === "w" ? -8 : 8;
  const justPassed =
    pieces[enPassant + ahead] === pieceOf(other(turn), "p") &&
    !pieces[enPassant] &&
    !pieces[enPassant - ahead];
  return justPassed ? undefined : "no pawn has just passed the en passant square";
}

/** A FEN or an EPD line, with or without move counters and operations, as a six-field FEN. */
export function readFen(text: string): FenResult {
  const [placement = "", turn = "", castling = "", enPassant = "", ...rest] = text
    .trim()
    .split(/[\s;]+/);
  if (enPassant === "")
    return { problem: "a FEN needs a board, a side, castling rights and an en passant square" };
  const operation = (name: string): string | undefined =>
    new RegExp(`\\b${name} (\\d+)`).exec(rest.join(" "))?.[1];
  const hasCounters = /^[-\d]/.test(rest[0] ?? "");
  const clock = (hasCounters ? rest[0] : operation("hmvc")) ?? "0";
  const number = (hasCounters ? rest[1]?.match(/^[-\d].*/)?.[0] : operation("fmvn")) ?? "1";
  if (![clock, number].every((counter) => /^\d{1,4}$/.test(counter)))
    return { problem: "its move counters must be whole numbers" };
  const fen = [
    placement,
    turn.toLowerCase(),
    castling,
    enPassant.toLowerCase(),
    clock,
    Number(number) || 1,
  ].join(" ");
  const { error } = validateFen(fen);
  const problem = error?.replace(/^Invalid FEN: /, "") ?? impossibility(boardOf(fen));
  return problem === undefined ? { fen } : { problem };
}
