/** A game as an immutable value. chess.js says which moves are legal and when the game is over. */
import { Chess, type Square as SquareName } from "chess.js";
import { at } from "../../../core/errors.ts";
import { type Board, boardOf, nameOf, type Square } from "./board.ts";
import { squaresOf } from "./geometry.ts";

export type RuleEnding =
  "checkmate" | "stalemate" | "insufficient_material" | "repetition" | "fifty_moves";

export interface Game {
  readonly startFen: string;
  /** In UCI, and the same moves in SAN. */
  readonly moves: readonly string[];
  readonly san: readonly string[];
  readonly fen: string;
  readonly board: Board;
  /** In UCI. A drawn game still has them. */
  readonly legal: readonly string[];
  readonly over: RuleEnding | undefined;
  /** Positions since the last capture or pawn move: a FEN alone forgets repetitions. */
  readonly positions: readonly string[];
}

/** From chess.js's SAN, which it lists ten times faster than its verbose moves. */
function movesFrom(chess: Chess, from: Square): string[] {
  return chess.moves({ square: nameOf(from) as SquareName }).map((san) => {
    if (san.startsWith("O-O"))
      return nameOf(from) + nameOf(from + (san.startsWith("O-O-O") ? -2 : 2));
    const [, to, promotion = ""] = /([a-h][1-8])(?:=(.))?[+#]?$/.exec(san) ?? [];
    return nameOf(from) + to + promotion.toLowerCase();
  });
}

/** As in engine matches, a draw that could be claimed is claimed. Mate comes before any draw. */
function endingOf(
  chess: Chess,
  canMove: boolean,
  positions: readonly string[],
): RuleEnding | undefined {
  if (!canMove) return chess.isCheck() ? "checkmate" : "stalemate";
  if (chess.isInsufficientMaterial()) return "insufficient_material";
  if (positions.filter((position) => position === positions.at(-1)).length >= 3)
    return "repetition";
  return chess.isDrawByFiftyMoves() ? "fifty_moves" : undefined;
}

function gameAt(chess: Chess, past: Pick<Game, "startFen" | "moves" | "san" | "positions">): Game {
  const fen = chess.fen();
  const fields = fen.split(" ");
  const board = boardOf(fen);
  const legal = squaresOf(board, board.turn).flatMap((from) => movesFrom(chess, from));
  const positions = [
    ...(at(fields, 4) === "0" ? [] : past.positions),
    fields.slice(0, 4).join(" "),
  ];
  return {
    ...past,
    fen,
    board,
    legal,
    positions,
    over: endingOf(chess, legal.length > 0, positions),
  };
}

/** `move` must be in `game.legal`: chess.js's own `move()` accepts too much to be given text. */
export function play(game: Game, move: string): Game {
  if (!game.legal.includes(move)) throw new RangeError(`${move} is not legal in ${game.fen}`);
  const chess = new Chess(game.fen, { skipValidation: true });
  const { san } = chess.move({
    from: move.slice(0, 2),
    to: move.slice(2, 4),
    ...(move[4] && { promotion: move[4] }),
  });
  const { startFen, positions } = game;
  return gameAt(chess, {
    startFen,
    positions,
    moves: [...game.moves, move],
    san: [...game.san, san],
  });
}

/** The FEN must have passed `readFen`. */
export function gameFrom(startFen: string, moves: readonly string[] = []): Game {
  return moves.reduce(
    play,
    gameAt(new Chess(startFen), { startFen, moves: [], san: [], positions: [] }),
  );
}
