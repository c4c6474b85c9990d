import { at } from "../../../core/errors.ts";
import { Random } from "../../../core/random.ts";
import {
  afterUci,
  type Board,
  boardOf,
  fenOf,
  kindOf,
  nameOf,
  other,
  START_FEN,
  squareOf,
} from "./board.ts";
import { attackersOf, checkersOf, movesOf, squaresOf } from "./geometry.ts";

export interface Opening {
  readonly fen: string;
  readonly moves: readonly string[];
}

const PLIES = 4;

/** Develops a central or fianchetto pawn, a knight or a bishop, and leaves nothing to be taken for free. */
function isSensible(board: Board, move: string): boolean {
  const [from, to] = [squareOf(move), squareOf(move.slice(2))];
  const kind = kindOf(board.pieces[from]);
  const file = nameOf(to).charAt(0);
  const pawnFiles = Math.abs(to - from) === 16 ? "cde" : "bcdeg";
  const develops =
    kind === "p" ? pawnFiles.includes(file) : "nb".includes(kind) && !"ah".includes(file);
  if (!develops || board.pieces[to]) return false;
  const next = afterUci(board, move);
  const hangs = (square: number): boolean => {
    const [attacker] = attackersOf(next, square, other(board.turn));
    const isCheaper =
      kindOf(next.pieces[attacker ?? -1]) === "p" && kindOf(next.pieces[square]) !== "p";
    return (
      attacker !== undefined && (isCheaper || attackersOf(next, square, board.turn).length === 0)
    );
  };
  return checkersOf(next, next.turn).length === 0 && !squaresOf(next, board.turn).some(hangs);
}

/** Two quiet moves a side, and more where those reach an earlier opening's position. */
export function seededOpenings(seed: number): (index: number) => Opening {
  const made: Opening[] = [];
  const positions = new Set<string>();
  return (index) => {
    while (made.length <= index) {
      const random = new Random("opening", seed, made.length);
      let moves: string[] = [];
      let board = boardOf(START_FEN);
      while (moves.length < PLIES || moves.length % 2 === 1 || positions.has(fenOf(board))) {
        const all = movesOf(board);
        const move = random
          .sample(all, all.length)
          .find((candidate) => isSensible(board, candidate));
        [board, moves] = move
          ? [afterUci(board, move), [...moves, move]]
          : [boardOf(START_FEN), []];
      }
      positions.add(fenOf(board));
      made.push({ fen: START_FEN, moves });
    }
    return at(made, index);
  };
}
