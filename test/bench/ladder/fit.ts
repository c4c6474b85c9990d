/** Rates every player of a tournament at once, by maximum likelihood (Bradley and Terry's model). */
import jStat from "jstat";
import { Z_95 } from "../../../src/records/statistics.ts";
import { expectedScore, SLOPE } from "../../../src/tasks/chess/rating/fit.ts";
import { ANCHORS, type Result } from "./tournament.ts";

const NEWTON_STEPS = 20;

/** Each player's rating and the half-width of its 95% interval. The anchors' mean is their mean UCI_Elo. */
export function fitTournament(results: readonly Result[]) {
  const names = [...new Set(results.flatMap(({ white, black }) => [white, black]))];
  const games = results.map(({ white, black, points }) => ({
    seats: [names.indexOf(white), names.indexOf(black)] as const,
    points,
  }));
  const anchors = names.map((name) => Number(ANCHORS.some((anchor) => anchor.name === name)));
  let elos = names.map(() => 0);
  let covariance: number[][] = [];
  for (let step = 0; step < NEWTON_STEPS; step++) {
    const gradient = names.map(() => 0);
    // Starting from this, each step leaves the anchors' sum as it is.
    const information = anchors.map((row) => anchors.map((column) => row * column * 1e3));
    for (const { seats, points } of games) {
      const expected = expectedScore(elos[seats[0]]! - elos[seats[1]]!);
      for (const [seat, i] of seats.entries()) {
        gradient[i]! += (seat === 0 ? 1 : -1) * SLOPE * (points - expected);
        for (const j of seats)
          information[i]![j]! += (i === j ? 1 : -1) * SLOPE ** 2 * expected * (1 - expected);
      }
    }
    covariance = (jStat as any).inv(information);
    elos = elos.map((elo, i) => gradient.reduce((sum, g, j) => sum + g * covariance[i]![j]!, elo));
  }
  const centre = ANCHORS.reduce((sum, { uciElo }) => sum + uciElo, 0) / ANCHORS.length;
  return Object.fromEntries(
    names.map((name, i) => [
      name,
      {
        elo: Math.round(centre + elos[i]!),
        margin: Math.round(Z_95 * Math.sqrt(covariance[i]![i]!)),
        games: games.filter(({ seats }) => seats.includes(i)).length,
      },
    ]),
  );
}
