import type { EpisodeRecord, StepRecord } from "../../../core/rows.ts";
import type { Scorer } from "../../../records/stored-task.ts";
import { type ChessFacts, type ChessScore, ChessScorer } from "../score.ts";
import { type Rating, RatingFit, type Result } from "./fit.ts";

/** Each game keeps its opponent's rating, so a run reads the same after the ladder is rated anew. */
export interface RatedFacts extends ChessFacts {
  readonly opponent: string;
  readonly opponentElo: number;
}

export interface Encounter {
  readonly opponent: string;
  readonly opponentElo: number;
  wins: number;
  draws: number;
  losses: number;
}

export type RateScore = Rating &
  Omit<ChessScore, "match" | "puzzles"> & {
    readonly games: number;
    /** Weakest first. */
    readonly opponents: readonly Encounter[];
  };

/** Every forfeit is a loss. */
export function resultIn({ outcome, opponentElo }: EpisodeRecord & RatedFacts): Result {
  return { opponentElo, points: outcome === "draw" ? 0.5 : Number(outcome === "win") };
}

export class RateScorer implements Scorer<RatedFacts, RateScore> {
  readonly #chess = new ChessScorer(false);
  readonly #fit = new RatingFit();
  readonly #opponents = new Map<string, Encounter>();
  #games = 0;

  add(episode: EpisodeRecord & RatedFacts, steps: readonly StepRecord[]): void {
    const { opponent, opponentElo } = episode;
    const result = resultIn(episode);
    this.#chess.add(episode, steps);
    this.#fit.add(result);
    this.#games += 1;
    const met = this.#opponents.get(opponent) ?? {
      opponent,
      opponentElo,
      wins: 0,
      draws: 0,
      losses: 0,
    };
    met[result.points === 1 ? "wins" : result.points === 0 ? "losses" : "draws"] += 1;
    this.#opponents.set(opponent, met);
  }

  result(): RateScore {
    // A score against a mixture of opponents would say nothing.
    const { match: _, ...shared } = this.#chess.result();
    const opponents = [...this.#opponents.values()].sort((a, b) => a.opponentElo - b.opponentElo);
    return { ...this.#fit.rating(), games: this.#games, opponents, ...shared };
  }
}
