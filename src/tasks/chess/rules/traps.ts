/**
 * Positions in which the most tempting move is illegal. A model's worst habit is to try such a move
 * again after turning it down, and ordinary positions seldom give it the chance to unlearn that.
 */
import { at } from "../../../core/errors.ts";
import type { Random } from "../../../core/random.ts";
import { type Board, kindOf, other, rankOf, SQUARES, squareOf } from "./board.ts";
import { checkersOf, movesOf, squaresOf, targetsOf } from "./geometry.ts";
import type { Move } from "./trial.ts";

const ATTEMPTS = 40;
const CAPTURE_WEIGHT = 6;

export interface Trap {
  readonly board: Board;
  /** A legal move, in UCI. No engine chose it. */
  readonly move: string;
}

/** The board with one of the opponent's pieces on another square. */
function disturbed(board: Board, spared: number, random: Random): Board | undefined {
  const from = random.pick(squaresOf(board, other(board.turn)));
  const to = random.pick(SQUARES);
  const piece = at(board.pieces, from);
  const isHome = board.castling !== "" && kindOf(piece) === "r" && rankOf(from) % 7 === 0;
  const isPawnAstray = kindOf(piece) === "p" && rankOf(to) % 7 === 0;
  if (board.pieces[to] || from === spared || kindOf(piece) === "k" || isHome || isPawnAstray)
    return undefined;
  return { ...board, enPassant: undefined, pieces: board.pieces.with(from, "").with(to, piece) };
}

/** Moves one of the opponent's pieces so that it bars `best`, and gives no new check. */
export function trapFor(board: Board, best: Move, random: Random): Trap | undefined {
  const checkers = checkersOf(board, board.turn).join();
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const trap = disturbed(board, best.to, random);
    if (!trap || targetsOf(trap, best.from).includes(best.to)) continue;
    if (checkersOf(trap, trap.turn).join() !== checkers) continue;
    if (checkersOf(trap, other(trap.turn)).length > 0) continue;
    const move = random.pickWeighted(movesOf(trap), (uci) =>
      trap.pieces[squareOf(uci.slice(2))] ? CAPTURE_WEIGHT : 1,
    );
    if (move) return { board: trap, move };
  }
  return undefined;
}
