import { fingerprint } from "../../core/random.ts";
import type { EpisodeRecord, StepRecord } from "../../core/rows.ts";
import {
  increment,
  type RateSummary,
  rateOf,
  Sample,
  type SampleSummary,
} from "../../records/statistics.ts";
import type { Scorer } from "../../records/stored-task.ts";
import { type Rating, RatingFit } from "./rating/fit.ts";
import { ILLEGAL_REASONS } from "./rules/illegal.ts";
import type { Result } from "./rules/pgn.ts";
import { COMPLETED } from "./rules/world.ts";

/** Chess's own fields in `episodes.jsonl`. */
export interface ChessFacts {
  readonly puzzle?: string;
  readonly rating?: number;
  readonly color: "white" | "black";
  readonly startFen: string;
  /** In UCI, from `startFen`. The first `openingPlies` were nobody's choice. */
  readonly moves: readonly string[];
  readonly openingPlies: number;
  /** The policy's moves that were played. */
  readonly legalMoves: number;
  readonly result: Result;
}

/** Null stands for no bound: after only losses, nothing but the upper end is known. */
export interface EloDifference {
  readonly estimate: number | null;
  readonly ci95: readonly [low: number | null, high: number | null];
}

export interface ChessScore {
  /** Episodes that ended with no forfeit. */
  readonly completionRate: number | null;
  readonly legalMoves: SampleSummary;
  /** First answers that were illegal moves, by kind. */
  readonly illegalMoves: Readonly<Record<string, number>>;
  readonly centipawnLoss: SampleSummary;
  readonly distinctGames: number;
  /** For games. Every forfeit is also a loss. */
  readonly match?: {
    readonly wins: number;
    readonly draws: number;
    readonly losses: number;
    readonly forfeits: number;
    readonly endings: Partial<Record<string, number>>;
    /** Points, with a half for a draw. */
    readonly score: RateSummary;
    readonly eloDifference: EloDifference;
  };
  /** The rating is on the puzzles' own scale, and null where they have none. */
  readonly puzzles?: Rating & {
    readonly solved: RateSummary;
    readonly byRating: Readonly<Record<string, RateSummary>>;
  };
}

/** The score's Wilson interval, through the logistic curve. Draws only make it conservative. */
export function eloDifference({ rate, ci95 }: RateSummary): EloDifference {
  const elo = (score?: number | null): number | null =>
    score && score < 1 ? 400 * Math.log10(score / (1 - score)) : null;
  return { estimate: elo(rate), ci95: [elo(ci95?.[0]), elo(ci95?.[1])] };
}

const RATING_BAND = 400;

export class ChessScorer implements Scorer<ChessFacts, ChessScore> {
  readonly #forPuzzles: boolean;
  readonly #legalMoves = new Sample();
  readonly #loss = new Sample();
  readonly #illegal: Record<string, number> = Object.fromEntries(
    Object.keys(ILLEGAL_REASONS).map((kind) => [kind, 0]),
  );
  readonly #endings: Partial<Record<string, number>> = {};
  readonly #outcomes: Partial<Record<string, number>> = {};
  readonly #games = new Set<string>();
  readonly #bands = new Map<number, { solved: number; tried: number }>();
  readonly #puzzleFit = new RatingFit();
  #episodes = 0;
  #completed = 0;

  constructor(forPuzzles: boolean) {
    this.#forPuzzles = forPuzzles;
  }

  add(episode: EpisodeRecord & ChessFacts, steps: readonly StepRecord[]): void {
    const { outcome, reason, rating, color, startFen, moves } = episode;
    this.#episodes += 1;
    increment(this.#outcomes, outcome);
    if (COMPLETED.includes(outcome) || outcome === "wrong_move") {
      this.#completed += 1;
      increment(this.#endings, reason ?? outcome);
    }
    this.#legalMoves.addGroup([episode.legalMoves]);
    this.#loss.addGroup(steps.flatMap((step) => step.regret ?? []));
    for (const { firstRejection } of steps) {
      if (firstRejection?.outcome === "illegal_move")
        increment(this.#illegal, firstRejection.reason);
    }
    this.#games.add(fingerprint([color, startFen, moves]));
    if (rating === undefined) return;
    this.#puzzleFit.add({ opponentElo: rating, points: Number(outcome === "success") });
    const floor = RATING_BAND * Math.floor(rating / RATING_BAND);
    const { solved, tried } = this.#bands.get(floor) ?? { solved: 0, tried: 0 };
    this.#bands.set(floor, { solved: solved + Number(outcome === "success"), tried: tried + 1 });
  }

  result(): ChessScore {
    const episodes = this.#episodes;
    const shared = {
      completionRate: rateOf(this.#completed, episodes).rate,
      legalMoves: this.#legalMoves.summary(),
      illegalMoves: this.#illegal,
      centipawnLoss: this.#loss.summary(),
      distinctGames: this.#games.size,
    };
    const { win: wins = 0, draw: draws = 0, success = 0 } = this.#outcomes;
    if (this.#forPuzzles) {
      const bands = [...this.#bands].sort(([a], [b]) => a - b);
      const byRating = Object.fromEntries(
        bands.map(([floor, { solved, tried }]) => [
          `${floor}-${floor + RATING_BAND - 1}`,
          rateOf(solved, tried),
        ]),
      );
      const solved = rateOf(success, episodes);
      return { ...shared, puzzles: { solved, ...this.#puzzleFit.rating(), byRating } };
    }
    const score = rateOf(wins + draws / 2, episodes);
    const [losses, forfeits] = [episodes - wins - draws, episodes - this.#completed];
    return {
      ...shared,
      match: {
        wins,
        draws,
        losses,
        forfeits,
        endings: this.#endings,
        score,
        eloDifference: eloDifference(score),
      },
    };
  }
}
