import type { Message } from "../../core/contracts.ts";
import { boardOf, START_FEN } from "./rules/board.ts";
import { describeBoard } from "./rules/prompt.ts";
import type { ChessOptions } from "./rules/world.ts";

export const BUNDLED_MODEL = "soda-mini-chess";

const USUAL_MAX_PLIES = 600;
const USUAL_MAX_LEGAL_MOVES = 120;

/** A full board, with hints as long as nearly any game's. It sizes the model's context. */
export function longestPrompt({
  showHistory,
  showLegalMoves,
  maxPlies = USUAL_MAX_PLIES,
}: ChessOptions): Message[] {
  const moves = (count: number): string[] => Array(count).fill("g1f3");
  return describeBoard(boardOf(START_FEN), {
    history: showHistory ? moves(maxPlies) : undefined,
    legalMoves: showLegalMoves ? moves(USUAL_MAX_LEGAL_MOVES) : undefined,
  });
}
