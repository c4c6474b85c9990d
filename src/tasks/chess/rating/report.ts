/** A rating in words and tables. Brackets hold 95% intervals. */
import type { Table } from "../../../core/picture.ts";
import { type Figure, meanFigure, rateFigure } from "../../../records/figures.ts";
import type { RunSummary } from "../../../records/format.ts";
import type { TableRun } from "../../../records/stored-task.ts";
import { ratingFigure } from "../figures.ts";
import type { RateScore } from "./score.ts";

export type RateSummary = RunSummary & RateScore;

const SCALE =
  "anchored to Stockfish 19 lite's UCI_Elo at 5,000 nodes; not a FIDE or Lichess rating";

/** Without a point won, or one lost, the games bound a rating on one side only. */
function eloFigure(summary: RateSummary): string {
  const { games, outcomes } = summary;
  const { win = 0, draw = 0 } = outcomes;
  if (games === 0) return "no data";
  if (win === games) return `${ratingFigure(summary)}; all won, so only the lower end is measured`;
  return (
    ratingFigure(summary) +
    (win + draw === 0 ? "; all lost, so only the upper end is measured" : "")
  );
}

const lossFigure = ({ centipawnLoss }: RateSummary): string =>
  centipawnLoss.count > 0 ? meanFigure(centipawnLoss, "per move", 0) : "";

const COLUMNS: Readonly<Record<string, (summary: RateSummary) => string>> = {
  Rating: eloFigure,
  "Legal unaided": ({ unaided }) => rateFigure(unaided.legalSteps, "steps"),
  "Centipawn loss": lossFigure,
};

export const rateHeadline = (summary: RateSummary): Figure[] =>
  Object.entries(COLUMNS).map(([label, figureOf]) => [label, figureOf(summary)]);

export function rateFigures(summary: RateSummary): Figure[] {
  return [
    ["Rating", eloFigure(summary)],
    ["Scale", SCALE],
    ["Centipawn loss", lossFigure(summary)],
    ...summary.opponents.map(
      ({ opponent, opponentElo, wins, draws, losses }): Figure => [
        `Against ${opponent}`,
        `rated ${opponentElo}: won ${wins}, drew ${draws}, lost ${losses}`,
      ],
    ),
  ];
}

export function leaderboard(runs: readonly TableRun[]): Table[] {
  const rows = runs
    .map(({ name, summary }) => ({ name, summary: summary as RateSummary }))
    .sort((a, b) => (b.summary.elo ?? -Infinity) - (a.summary.elo ?? -Infinity))
    .map(({ name, summary }) => [
      name,
      String(summary.games),
      ...Object.values(COLUMNS).map((figureOf) => figureOf(summary)),
    ]);
  const title = `Chess ratings with 95% intervals (${SCALE})`;
  return [{ title, head: ["Player", "Games", ...Object.keys(COLUMNS)], rows }];
}
