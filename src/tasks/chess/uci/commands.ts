/** The arguments of UCI's `position` and `go`. */
import { type Side, START_FEN } from "../rules/board.ts";
import { readFen } from "../rules/fen.ts";
import { type Game, gameFrom, play } from "../rules/game.ts";

const USUAL_MOVES_TO_GO = 25;

/** The game, or what is wrong with the command. A GUI resends the whole game, so `last` is reused. */
export function readPosition(words: readonly string[], last: Game | undefined): Game | string {
  const split = words.includes("moves") ? words.indexOf("moves") : words.length;
  const result =
    words[0] === "startpos" ? readFen(START_FEN) : readFen(words.slice(1, split).join(" "));
  if (result.problem !== undefined) return `bad FEN: ${result.problem}`;
  const moves = words.slice(split + 1).map((move) => move.toLowerCase());
  const continues =
    last?.startFen === result.fen && last.moves.every((move, ply) => move === moves[ply]);
  let game = continues ? last : gameFrom(result.fen);
  for (const move of moves.slice(game.moves.length)) {
    if (!game.legal.includes(move)) return `${move} is not legal in ${game.fen}`;
    game = play(game, move);
  }
  return game;
}

export interface Go {
  /** Undefined when no clock applies. */
  readonly budgetMs: number | undefined;
  /** The move must be held back until `stop` or `ponderhit`. */
  readonly waits: boolean;
  readonly searchMoves: readonly string[];
}

/** `overheadMs` is kept back for the move to reach the host, but never over half of a move's time. */
export function readGo(words: readonly string[], side: Side, overheadMs: number): Go {
  const number = (name: string): number | undefined => {
    const value = words.includes(name) ? Number(words[words.indexOf(name) + 1]) : Number.NaN;
    return Number.isFinite(value) ? value : undefined;
  };
  const [clock, movetime] = [number(`${side}time`), number("movetime")];
  const net = (ms: number): number => ms - Math.min(overheadMs, ms / 2);
  const limits = movetime === undefined ? [] : [net(movetime)];
  if (clock !== undefined) {
    const share =
      clock / (number("movestogo") || USUAL_MOVES_TO_GO) + 0.8 * (number(`${side}inc`) ?? 0);
    limits.push(net(share), clock / 2 - overheadMs);
  }
  return {
    budgetMs: limits.length > 0 ? Math.max(0, Math.min(...limits, 2 ** 31 - 1)) : undefined,
    waits: words.includes("infinite") || words.includes("ponder"),
    searchMoves: words.filter((word) => /^([a-h][1-8]){2}[qrbn]?$/.test(word)),
  };
}
