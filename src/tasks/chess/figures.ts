import { countsFigure, type Figure, meanFigure, rateFigure } from "../../records/figures.ts";
import type { RunSummary } from "../../records/format.ts";
import type { Rating } from "./rating/fit.ts";
import type { ChessScore, EloDifference } from "./score.ts";

function eloFigure({ estimate, ci95: [low, high] }: EloDifference): string {
  const signed = (elo: number): string => `${elo > 0 ? "+" : ""}${elo.toFixed(0)}`;
  if (low === null)
    return high === null ? "no data" : `below ${signed(high)} (every game was lost)`;
  if (high === null || estimate === null) return `above ${signed(low)} (every game was won)`;
  return `${signed(estimate)} [${signed(low)}, ${signed(high)}]`;
}

export function ratingFigure({ elo, eloCi95 }: Rating): string {
  return elo === null ? "" : `${Math.round(elo)} [${eloCi95.map(Math.round).join(", ")}]`;
}

function baselineFigure({ match, puzzles, legalMoves, centipawnLoss }: ChessScore): string {
  if (puzzles) return rateFigure(puzzles.solved, "solved");
  const loss =
    centipawnLoss.count > 0 ? `; loses ${meanFigure(centipawnLoss, "centipawns", 0)}` : "";
  return `${meanFigure(legalMoves, "moves", 1)}; scores ${match?.score.count} of ${match?.score.of}${loss}`;
}

export function chessFigures(summary: RunSummary & ChessScore): Figure[] {
  const { match, puzzles, legalMoves, centipawnLoss, randomBaseline } = summary;
  const ofMatch: Figure[] = !match
    ? []
    : [
        [
          "Legal moves",
          `${meanFigure(legalMoves, "per game", 1)}; least ${legalMoves.min}, most ${legalMoves.max}`,
        ],
        [
          "Results",
          `won ${match.wins}, drew ${match.draws}, lost ${match.losses} (${match.forfeits} by forfeit), in ${summary.distinctGames} different games`,
        ],
        ["Endings", countsFigure(match.endings)],
        ["Score", rateFigure(match.score, "points")],
        ["Elo difference", eloFigure(match.eloDifference)],
      ];
  return [
    ...ofMatch,
    ["Puzzle rating", puzzles ? ratingFigure(puzzles) : ""],
    ...Object.entries(puzzles?.byRating ?? {}).map(
      ([band, solved]): Figure => [`Rated ${band}`, rateFigure(solved, "solved")],
    ),
    ["Centipawn loss", centipawnLoss.count > 0 ? meanFigure(centipawnLoss, "per move", 0) : ""],
    ["Random baseline", randomBaseline ? baselineFigure(randomBaseline) : ""],
  ];
}
