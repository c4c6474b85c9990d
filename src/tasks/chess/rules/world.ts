import type { Message, World } from "../../../core/contracts.ts";
import type { Ending, Outcome, Rejection } from "../../../core/outcomes.ts";
import { AMBIGUOUS } from "../../../core/reading/reply.ts";
import { drawBoard, type Side } from "./board.ts";
import { type Game, play } from "./game.ts";
import { illegal, reasonAgainst, reasonAgainstSan } from "./illegal.ts";
import { candidatesFor } from "./notation.ts";
import { NULL_MOVE, parseChessReply, RESIGNATION } from "./parse.ts";
import { CHESS_PROMPT_VERSION, describeBoard } from "./prompt.ts";

export interface ChessState {
  readonly game: Game;
  /** The policy's side. */
  readonly side: Side;
  /** For a puzzle, every move from the game's start. It never reaches a prompt. */
  readonly solution?: readonly string[] | undefined;
  /** Set once a person or a model on the other side has resigned, or given no legal move. */
  readonly opponentForfeit?: Rejection | undefined;
}

/** How the reason of such a win begins. */
export const BY_FORFEIT = "opponent_";

export interface ChessOptions {
  readonly showHistory: boolean;
  readonly showLegalMoves: boolean;
  /** The game is drawn at this length, opening moves included. */
  readonly maxPlies?: number | undefined;
}

function check({ game }: ChessState, move: string): Rejection | undefined {
  const { board, legal } = game;
  if (legal.includes(move)) return undefined;
  if (move === RESIGNATION)
    return { outcome: "resigned", reason: "resigned", message: "the game is not over." };
  if (move === NULL_MOVE) return illegal(move, "null_move");
  if (/^([a-z]\d+){2}/.test(move)) return illegal(move, reasonAgainst(board, move));
  const fitting =
    candidatesFor(board, move)?.filter((candidate) => legal.includes(candidate)) ?? [];
  return fitting.length > 0 ? AMBIGUOUS : illegal(move, reasonAgainstSan(board, move));
}

function puzzleEnding({ game, side }: ChessState, solution: readonly string[]): Ending | undefined {
  // Any mate solves a puzzle, not only the listed one.
  if (game.over === "checkmate" && game.board.turn !== side) return { outcome: "success" };
  if (game.moves.some((move, ply) => move !== solution[ply])) return { outcome: "wrong_move" };
  return game.moves.length === solution.length ? { outcome: "success" } : undefined;
}

function gameEnding(state: ChessState, maxPlies = Infinity): Ending | undefined {
  const { game, side, opponentForfeit } = state;
  if (opponentForfeit) return { outcome: "win", reason: BY_FORFEIT + opponentForfeit.outcome };
  if (game.over === "checkmate")
    return { outcome: game.board.turn === side ? "loss" : "win", reason: game.over };
  if (game.over) return { outcome: "draw", reason: game.over };
  return game.moves.length >= maxPlies ? { outcome: "draw", reason: "max_plies" } : undefined;
}

/** Actions are moves in UCI. */
export const chessRules = {
  name: "chess",
  promptVersion: CHESS_PROMPT_VERSION,
  describe: ({ game }: ChessState, { showHistory, showLegalMoves }: ChessOptions): Message[] =>
    describeBoard(game.board, {
      history: showHistory ? game.moves : undefined,
      legalMoves: showLegalMoves ? game.legal : undefined,
    }),
  ending: (state: ChessState, { maxPlies }: ChessOptions): Ending | undefined =>
    state.solution ? puzzleEnding(state, state.solution) : gameEnding(state, maxPlies),
  parse: (reply, { game }) => parseChessReply(reply, game),
  check,
  legalActions: ({ game }) => [...game.legal],
  apply: (state, action) => ({ ...state, game: play(state.game, action) }),
  spell: (move) => move,
  record: ({ game }) => ({
    fen: game.fen,
    ply: game.moves.length,
    lastMove: game.moves.at(-1) ?? null,
  }),
  draw: ({ game }) => drawBoard(game.board),
} satisfies Omit<World<ChessState, string>, "describe" | "ending"> & Record<string, unknown>;

export function chessWorld(options: ChessOptions): World<ChessState, string> {
  return {
    ...chessRules,
    describe: (state) => chessRules.describe(state, options),
    ending: (state) => chessRules.ending(state, options),
  };
}

/** As in the SODA paper, a game succeeds by reaching its end with no forfeit, whoever wins. */
export const COMPLETED: readonly Outcome[] = ["success", "win", "draw", "loss"];
