import type { ActResult, Body, World } from "../../../core/contracts.ts";
import { Fault } from "../../../core/errors.ts";
import { Judged, judge } from "../../../core/judged.ts";
import type { Ending, Rejection } from "../../../core/outcomes.ts";
import { VirtualBody } from "../../../core/virtual-body.ts";
import type { Game } from "../rules/game.ts";
import type { ChessState } from "../rules/world.ts";
import type { SearchLimits, SearchResult, UciEngine } from "./uci-engine.ts";

export interface Opponent {
  newGame?(): Promise<void>;
  /** A legal move, or the reason for which it loses the game without one. */
  move(state: ChessState, signal: AbortSignal): string | Rejection | Promise<string | Rejection>;
  interrupt?(): Promise<void>;
  /** Shown the last position of a game that the rules have ended. */
  gameOver?(state: ChessState, ending: Ending): void;
}

/** An engine's word is never taken: an illegal answer is its fault, not the policy's win. */
export async function judgedSearch(
  engine: UciEngine,
  game: Game,
  limits: SearchLimits,
  only?: string,
): Promise<SearchResult> {
  const result = await engine.search(game.startFen, game.moves, limits, only);
  if (game.legal.includes(result.move)) return result;
  throw engine.fail(
    `answered ${JSON.stringify(result.move.slice(0, 40))}, which is not legal in ${game.fen}`,
  );
}

interface BoardOptions {
  /** What carries out both sides' moves. Without it, they change the position alone. */
  readonly board?: Body<ChessState, string> | undefined;
  /** The opponent's turn comes before Observe, so that it is in no step's latency. */
  readonly isOffClock?: boolean;
  /** The opponent is asked for its answer while the board is still making the move. */
  readonly thinkAhead?: boolean;
}

/** A board with an opponent behind it, whose move arrives by the time the board is next observed. */
export class BoardBody implements Body<ChessState, string> {
  readonly turnOfOther?: (signal: AbortSignal) => Promise<Judged<ChessState, string> | undefined>;
  readonly #world: World<ChessState, string>;
  readonly #opponent: Opponent;
  readonly #board: Body<ChessState, string>;
  readonly #thinksAhead: boolean;
  #answer: Promise<string | Rejection> | undefined;
  /** The last state, once the opponent has forfeited. */
  #forfeited: ChessState | undefined;

  constructor(world: World<ChessState, string>, opponent: Opponent, options: BoardOptions = {}) {
    this.#world = world;
    this.#opponent = opponent;
    this.#board = options.board ?? new VirtualBody(world);
    this.#thinksAhead = options.thinkAhead ?? false;
    if (options.isOffClock) this.turnOfOther = (signal) => this.#opponentsMove(signal);
  }

  async reset(
    start: ChessState,
    signal: AbortSignal,
    alarm: (fault: Error) => void,
  ): Promise<void> {
    this.#answer = this.#forfeited = undefined;
    await this.#opponent.newGame?.();
    signal.throwIfAborted();
    if (this.#thinksAhead) this.#askAhead(start, signal);
    await this.#board.reset(start, signal, alarm);
  }

  async observe(signal: AbortSignal): Promise<ChessState> {
    const move = await this.#opponentsMove(signal);
    if (move) await this.#board.act(move, signal);
    const state = this.#forfeited ?? (await this.#board.observe(signal));
    const ending = this.#world.ending(state);
    if (ending) this.#opponent.gameOver?.(state, ending);
    return state;
  }

  act(judged: Judged<ChessState, string>, signal: AbortSignal): Promise<ActResult | undefined> {
    if (this.#thinksAhead) this.#askAhead(this.#world.apply(judged.state, judged.action), signal);
    return this.#board.act(judged, signal);
  }

  async halt(): Promise<void> {
    // An engine's failure must not end the wait for an arm to stand still.
    const halts = await Promise.allSettled([this.#board.halt(), this.#opponent.interrupt?.()]);
    for (const halt of halts) if (halt.status === "rejected") throw halt.reason;
  }

  #isOpponentsTurn(state: ChessState): boolean {
    return state.game.board.turn !== state.side && !this.#world.ending(state);
  }

  #askAhead(state: ChessState, signal: AbortSignal): void {
    if (!this.#isOpponentsTurn(state)) return;
    this.#answer = (async () => this.#opponent.move(state, signal))();
    // A failure waits for the opponent's turn, so that it cuts no move short.
    this.#answer.catch(() => {});
  }

  async #opponentsMove(signal: AbortSignal): Promise<Judged<ChessState, string> | undefined> {
    const state = this.#forfeited ?? (await this.#board.observe(signal));
    if (!this.#isOpponentsTurn(state)) return undefined;
    const asked = this.#answer;
    this.#answer = undefined;
    const answer = await (asked ?? this.#opponent.move(state, signal));
    signal.throwIfAborted();
    if (typeof answer !== "string") {
      this.#forfeited = { ...state, opponentForfeit: answer };
      return undefined;
    }
    const verdict = judge(this.#world, state, answer);
    if (verdict instanceof Judged) return verdict;
    throw new Fault(`the opponent's move was refused: ${verdict.message}`);
  }
}
