import { expect, test } from "vitest";
import { RatingFit } from "../../../src/tasks/chess/rating/fit.ts";
import { LADDER } from "../../../src/tasks/chess/rating/ladder.ts";
import { opponentFor } from "../../../src/tasks/chess/rating/pairing.ts";
import { fitTournament } from "../../bench/ladder/fit.ts";
import { openReferee, readResults } from "../../bench/ladder/tournament.ts";
import { coverage } from "../../support/rating.ts";

const results = (opponentElo: number, wins: number, draws: number, losses: number) =>
  [...Array(wins).fill(1), ...Array(draws).fill(0.5), ...Array(losses).fill(0)].map((points) => ({
    opponentElo,
    points,
  }));
const rate = (...counts: Parameters<typeof results>) =>
  new RatingFit(results(...counts)).rating() as any;

test("many games give the textbook rating and interval, and draws narrow it", () => {
  // 75% is a lead of 400 log10(3), and its standard error is (400 / ln 10) / sqrt(n p (1 - p)).
  const { elo, eloCi95 } = rate(1500, 7500, 0, 2500);
  expect([elo, eloCi95[1] - eloCi95[0]]).toEqual([
    expect.closeTo(1690.85, 1),
    expect.closeTo(15.73, 1),
  ]);
  // The same score with half of the games drawn has a third of the variance.
  const drawn = rate(1500, 5000, 5000, 0).eloCi95;
  expect(drawn[1] - drawn[0]).toBeCloseTo(15.73 / Math.sqrt(3), 1);
});

test("a zero or a perfect score has a finite interval, and no game has no rating", () => {
  const [lost, won] = [rate(90, 0, 0, 20), rate(3022, 20, 0, 0)];
  expect(lost.eloCi95[0]).toBeGreaterThan(-3000);
  expect(lost.eloCi95[1]).toBeLessThan(90);
  expect(won.eloCi95[0]).toBeGreaterThan(3022);
  expect(won.eloCi95[1]).toBeLessThan(6000);
  expect(new RatingFit().rating()).toEqual({ elo: null, eloCi95: null });
});

test("the interval covers simulated players of known strength", () => {
  const share = coverage({ elo: [-500, 3000], draws: 0.3, games: 20 }, 1500);
  expect(share).toBeGreaterThan(0.93);
  expect(share).toBeLessThan(0.97);
});

test("both games of a pair meet the rung nearest the rating, until it is known well enough", () => {
  const earlier = [...results(805, 1, 0, 0), ...results(3022, 1, 0, 0)];
  expect(opponentFor(2, earlier.slice(0, 1), { lag: 2 })).toBe(opponentFor(3, earlier, { lag: 2 }));
  expect(opponentFor(2, [undefined], { lag: 2 })).toBe(opponentFor(2, [], { lag: 8 }));
  const even = results(805, 50, 0, 50);
  expect(opponentFor(102, even, { lag: 2, margin: 60 })?.elo).toBe(805);
  expect(opponentFor(102, even, { lag: 2, margin: 70 })).toBeUndefined();
});

test("the ladder's ratings are the fit of its tournament", () => {
  const ratings = fitTournament(readResults());
  expect(LADDER.map(({ name }) => ratings[name]?.elo)).toEqual(LADDER.map(({ elo }) => elo));
});

test("a game of the tournament between two rungs repeats", async () => {
  const recorded = readResults().find(({ white }) => white === "random-40")!;
  const rung = (name: string) => LADDER.find((candidate) => candidate.name === name)!;
  const referee = openReferee();
  const again = await referee.play(recorded.opening, rung(recorded.white), rung(recorded.black));
  await referee.close();
  expect(again).toEqual(recorded);
});
