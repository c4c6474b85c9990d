/**
 * What training data teaches after a move has been turned down: go through the pieces and their
 * squares in a fixed order, and play the first move that passes the test. Left to choose again, a
 * small model names the same move until its tokens run out.
 */
import { type Board, kingOf, nameOf, type Square } from "./board.ts";
import { between, checkersOf, promotes, reachOf, targetsOf } from "./geometry.ts";
import { piecesInOrder, spellSquare } from "./prompt.ts";
import { sightOf, TRIAL_WORDS, verdictOn } from "./trial.ts";

export const SEARCH_WORDS = {
  begin: " each in turn:",
  first: "; first",
  next: " next",
  useless: "; no use. Try",
  another: " another:",
} as const;

const w = SEARCH_WORDS;

/** The squares that stop a check, by taking the piece that gives it or by standing in its way. */
export function remediesOf(board: Board): Square[] {
  const king = kingOf(board, board.turn);
  return checkersOf(board, board.turn).flatMap((checker) => [checker, ...between(king, checker)]);
}

/** The search and the move that ends it, in UCI. The side to move must have one. */
export function search(board: Board): { text: string; move: string } {
  const king = kingOf(board, board.turn);
  const remedies = remediesOf(board);
  const others = piecesInOrder(board, board.turn).slice(0, -1);
  let text = "";
  for (const from of remedies.length > 0 ? [king, ...others] : [...others, king]) {
    text += (text ? w.another : w.begin) + spellSquare(board, from);
    text += TRIAL_WORDS.sees + sightOf(board, from).text;
    const legal = targetsOf(board, from);
    // A king that may castle may also take one step, so castling is never needed.
    const isWorthTesting = (to: Square): boolean =>
      from === king
        ? Math.abs(to - from) !== 2
        : remedies.length === 0 || remedies.includes(to) || legal.includes(to);
    const targets = reachOf(board, from).filter(isWorthTesting);
    if (targets.length === 0) text += w.useless;
    for (const to of targets) {
      const promotion = promotes(board, from, to) ? "q" : "";
      text += (to === targets[0] ? w.first : w.next) + spellSquare(board, to);
      text += verdictOn(board, { from, to, promotion });
      if (legal.includes(to)) return { text, move: nameOf(from) + nameOf(to) + promotion };
    }
  }
  throw new Error("the side to move has no legal move");
}
