import { Random } from "../../src/core/random.ts";
import { RatingFit, type Result } from "../../src/tasks/chess/rating/fit.ts";
import { opponentFor } from "../../src/tasks/chess/rating/pairing.ts";
import { DEFAULT_LAG } from "../../src/tasks/chess/rating/settings.ts";

export interface Simulation {
  /** Each player's strength is drawn from this range. */
  elo: [number, number];
  /** The share of even games that are drawn. */
  draws: number;
  games: number;
  margin?: number;
}

/** How often the interval holds the true rating. White leads by 30, and by 50 more or less by opening. */
export function coverage({ elo, draws, games, margin }: Simulation, players: number) {
  const random = new Random("coverage", ...elo, draws, games, margin ?? 0);
  let covered = 0;
  for (let player = 0; player < players; player++) {
    const truth = random.int(...elo);
    const results: Result[] = [];
    let lead = 0;
    for (let game = 0; game < games; game++) {
      const rung = opponentFor(game, results, { lag: DEFAULT_LAG, margin });
      if (!rung) break;
      lead = game % 2 === 0 ? 30 + random.int(-50, 50) : -lead;
      const score = 1 / (1 + 10 ** ((rung.elo - truth - lead) / 400));
      const drawn = 2 * draws * Math.min(score, 1 - score);
      const luck = random.float();
      const points = luck < drawn ? 0.5 : Number(luck < score + drawn / 2);
      results.push({ opponentElo: rung.elo, points });
    }
    const [low, high] = new RatingFit(results).rating().eloCi95!;
    covered += Number(low <= truth && truth <= high);
  }
  return covered / players;
}
