import type { Body, World } from "../../../core/contracts.ts";
import type { Judged } from "../../../core/judged.ts";
import { VirtualBody } from "../../../core/virtual-body.ts";
import { type Game, play } from "../rules/game.ts";
import type { ChessState } from "../rules/world.ts";
import type { SearchLimits, SearchResult, UciEngine } from "./uci-engine.ts";

export interface Opponent {
  newGame(): Promise<void>;
  /** A legal move. */
  move(state: ChessState): string | Promise<string>;
  interrupt(): Promise<void>;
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

/** A board with an opponent behind it, whose move arrives when the board is next observed. */
export class BoardBody implements Body<ChessState, string> {
  readonly #world: World<ChessState, string>;
  readonly #opponent: Opponent;
  readonly #board: VirtualBody<ChessState, string>;

  constructor(world: World<ChessState, string>, opponent: Opponent) {
    this.#world = world;
    this.#opponent = opponent;
    this.#board = new VirtualBody(world);
  }

  async reset(start: ChessState): Promise<void> {
    await this.#board.reset(start);
    await this.#opponent.newGame();
  }

  async observe(signal: AbortSignal): Promise<ChessState> {
    const state = await this.#board.observe();
    if (state.game.board.turn === state.side || this.#world.ending(state)) return state;
    const next = { ...state, game: play(state.game, await this.#opponent.move(state)) };
    signal.throwIfAborted();
    await this.#board.reset(next);
    return next;
  }

  act(judged: Judged<ChessState, string>): Promise<undefined> {
    return this.#board.act(judged);
  }

  halt(): Promise<void> {
    return this.#opponent.interrupt();
  }
}
