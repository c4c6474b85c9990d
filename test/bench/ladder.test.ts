import { expect, test } from "vitest";
import { coverage, type Simulation } from "../support/rating.ts";
import { fitTournament } from "./ladder/fit.ts";
import { finishTournament, readResults } from "./ladder/tournament.ts";

test("the tournament rates every rung", async () => {
  await finishTournament();
  const ratings = fitTournament(readResults());
  console.table(ratings);
  expect(Object.values(ratings).every(({ elo }) => Number.isFinite(elo))).toBe(true);
}, 86_400_000);

const LENGTHS = [{ games: 20 }, { games: 40 }, { games: 100 }, { games: 400, margin: 100 }];

test.each<Simulation>(
  [0, 0.3, 0.8].flatMap((draws) =>
    LENGTHS.map((length) => ({ elo: [-500, 3000], draws, ...length })),
  ),
)(
  "the interval covers 93% to 97% of players: %j",
  (simulation) => {
    const share = coverage(simulation, 4000);
    console.log(share);
    expect(share).toBeGreaterThan(0.93);
    expect(share).toBeLessThan(0.97);
  },
  3_600_000,
);
