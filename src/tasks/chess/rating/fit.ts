/** One player's Elo rating, from results against opponents whose ratings are known. */
import { type Interval, Z_95 } from "../../../records/statistics.ts";

/** Worth an eighth of one even game. It keeps the rating of a zero or a perfect score finite. */
const PRIOR = { elo: 1000, deviation: 1000 };
/** The variance of two even games without a draw, which the observed variance must outweigh. */
const PRIOR_VARIANCE = 0.5;
/** The slope of the log-odds of winning, per Elo point. */
export const SLOPE = Math.LN10 / 400;
const REACH_ELO = 20_000;
const TOLERANCE_ELO = 0.01;

export interface Result {
  readonly opponentElo: number;
  /** 1 for a win, a half for a draw and 0 for a loss. */
  readonly points: number;
}

/** Both are null before the first result. */
export type Rating =
  | { readonly elo: number; readonly eloCi95: Interval }
  | { readonly elo: null; readonly eloCi95: null };

export const expectedScore = (leadElo: number): number => 1 / (1 + Math.exp(-SLOPE * leadElo));

/** Where `holds` stops being true, between a point where it is and one where it is not. */
function boundary(inside: number, outside: number, holds: (elo: number) => boolean): number {
  const middle = (inside + outside) / 2;
  if (Math.abs(outside - inside) < TOLERANCE_ELO) return middle;
  return holds(middle) ? boundary(middle, outside, holds) : boundary(inside, middle, holds);
}

interface Totals {
  games: number;
  points: number;
  draws: number;
}

/** Results are summed by opponent, so memory is bounded however many there are. */
export class RatingFit {
  readonly #byOpponent = new Map<number, Totals>();

  constructor(results: readonly Result[] = []) {
    for (const result of results) this.add(result);
  }

  add({ opponentElo, points }: Result): void {
    const totals = this.#byOpponent.get(opponentElo) ?? { games: 0, points: 0, draws: 0 };
    totals.games += 1;
    totals.points += points;
    totals.draws += Number(points === 0.5);
    this.#byOpponent.set(opponentElo, totals);
  }

  /**
   * With the likelihood-ratio interval, which may be lopsided. Draws make results vary less than
   * wins and losses would, so the threshold is scaled, as in quasi-likelihood, by the share of the
   * variance that is left: each draw takes a quarter from it.
   */
  rating(): Rating {
    if (this.#byOpponent.size === 0) return { elo: null, eloCi95: null };
    const elo = this.#estimate();
    const variance = this.#sum(
      elo,
      ({ games, points, draws }, expected) =>
        points - draws / 4 - 2 * expected * points + games * expected ** 2,
    );
    const savedByDraws = this.#sum(elo, ({ draws }) => draws / 4);
    const dispersion = 1 - savedByDraws / (variance + savedByDraws + PRIOR_VARIANCE);
    const floor = this.#logPosterior(elo) - (dispersion * Z_95 ** 2) / 2;
    const end = (far: number): number => boundary(elo, far, (at) => this.#logPosterior(at) > floor);
    return { elo, eloCi95: [end(-REACH_ELO), end(REACH_ELO)] };
  }

  /** The peak of likelihood times prior. */
  #estimate(): number {
    const rises = (elo: number): boolean =>
      SLOPE * this.#sum(elo, ({ games, points }, expected) => points - games * expected) >
      (elo - PRIOR.elo) / PRIOR.deviation ** 2;
    return boundary(-REACH_ELO, REACH_ELO, rises);
  }

  #logPosterior(elo: number): number {
    const likelihood = this.#sum(
      elo,
      ({ games, points }, expected, leadElo) =>
        games * Math.log(expected) - (games - points) * SLOPE * leadElo,
    );
    return likelihood - ((elo - PRIOR.elo) / PRIOR.deviation) ** 2 / 2;
  }

  #sum(elo: number, term: (totals: Totals, expected: number, leadElo: number) => number): number {
    let sum = 0;
    for (const [opponent, totals] of this.#byOpponent)
      sum += term(totals, expectedScore(elo - opponent), elo - opponent);
    return sum;
  }
}
