/**
 * Practice at moving on. A model that has turned down its favourite move tends to try it again, and
 * slips do not cure that, because they are seldom its favourite. So some examples turn down the
 * engine's own move, with a false verdict that is left out of the loss, and go on to another.
 */
import type { Random } from "../../random.ts";
import { type Board, squareOf } from "./board.ts";
import { movesOf } from "./geometry.ts";
import { REFUSALS } from "./trial.ts";

export interface Doubt {
  readonly move: string;
  readonly refusal: string;
}

const MAX_DOUBTS = 3;
const REPEAT = 0.2;
const GO_ON = 0.3;
/** How much less likely a piece becomes with each try. */
const TRIED_PIECE = 0.25;

/** Legal moves to turn down, starting with `best`, and the move to end on. None if it is forced. */
export function drawDoubts(
  board: Board,
  best: string,
  random: Random,
): { doubts: Doubt[]; move: string } {
  const doubts: Doubt[] = [];
  const legal = movesOf(board).filter((one) => !/[rbn]$/.test(one));
  const weightOf = (one: string): number => {
    const ofPiece = doubts.filter((doubt) => squareOf(doubt.move) === squareOf(one));
    if (ofPiece.some((doubt) => doubt.move.startsWith(one.slice(0, 4)))) return 0;
    return (board.pieces[squareOf(one.slice(2))] ? 3 : 1) * TRIED_PIECE ** ofPiece.length;
  };
  for (let move = best; ; ) {
    const before = doubts.length;
    const doubt = { move, refusal: random.pick(REFUSALS) };
    do doubts.push(doubt);
    while (doubts.length < MAX_DOUBTS && random.float() < REPEAT);
    const next = random.pickWeighted(legal, weightOf);
    if (next === undefined) return { doubts: doubts.slice(0, before), move };
    move = next;
    if (doubts.length >= MAX_DOUBTS || random.float() >= GO_ON) return { doubts, move };
  }
}
