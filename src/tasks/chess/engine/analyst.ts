import type { Game } from "../rules/game.ts";
import { judgedSearch } from "./board-body.ts";
import type { SearchResult, UciEngine } from "./uci-engine.ts";

/** Evaluations are capped here, so that one missed mate does not swamp a game's mean. */
const CAP_CENTIPAWNS = 1000;

/** Finds and grades moves. It needs an engine of its own, so that its searches never help a player. */
export class Analyst {
  readonly #engine: UciEngine;
  readonly #nodes: number;

  constructor(engine: UciEngine, nodes: number) {
    this.#engine = engine;
    this.#nodes = nodes;
  }

  async bestMove(game: Game): Promise<string> {
    return (await this.#search(game)).move;
  }

  async centipawnLoss(game: Game, move: string): Promise<number> {
    const best = await this.#search(game);
    const most = this.#valueOf(best);
    if (best.move === move) return 0;
    const played = await this.#search(game, move);
    if (played.move !== move)
      throw this.#engine.fail("ignores searchmoves, so it cannot grade moves");
    return Math.max(0, most - this.#valueOf(played));
  }

  #valueOf({ centipawns }: SearchResult): number {
    if (centipawns === undefined)
      throw this.#engine.fail("gave no score, so it cannot grade moves");
    return Math.max(-CAP_CENTIPAWNS, Math.min(CAP_CENTIPAWNS, centipawns));
  }

  async #search(game: Game, only?: string): Promise<SearchResult> {
    await this.#engine.interrupt();
    await this.#engine.newGame();
    return judgedSearch(this.#engine, game, { nodes: this.#nodes }, only);
  }
}
