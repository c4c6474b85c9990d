import { type Figure, percent, rateFigure } from "../../records/figures.ts";
import { PERTURBATIONS } from "./detours.ts";
import type { EstimateScore } from "./estimates.ts";
import type { CityScore, RecoveryScore } from "./score.ts";

export const fixed = (value: number | null, digits = 2): string => value?.toFixed(digits) ?? "none";
export const shareFigure = (value: number | null): string =>
  value === null ? "none" : percent(value);

function estimateFigure(score: EstimateScore, unit: string): string {
  const { mrpe, meanError, r2, spearman, answered } = score;
  return `MRPE ${shareFigure(mrpe)}, mean error ${fixed(meanError)} ${unit}, R² ${fixed(r2, 3)}, Spearman ${fixed(spearman, 3)}; ${answered.count} of ${answered.of} answered`;
}

function recoveryFigure(score: RecoveryScore): string {
  const { firstStep, subsequentAccuracy, destinationDeviationKm, shortest } = score;
  if (firstStep.of === 0) return "none tried";
  return `FSA ${rateFigure(firstStep, "detours")}; SA ${shareFigure(subsequentAccuracy)}; DD ${fixed(destinationDeviationKm)} km; shortest from there ${shareFigure(shortest.rate)}`;
}

export function cityFigures(score: CityScore): Figure[] {
  const { routes } = score;
  return [
    ["Shortest paths (SPA)", rateFigure(routes.shortest, "held-out pairs")],
    ["From new starts", rateFigure(routes.shortestFromNewStarts, "held-out pairs")],
    ["Between other POIs", rateFigure(score.testRoutes.shortest, "test pairs")],
    ["Valid roads (VRP)", shareFigure(routes.validRoadProportion)],
    [
      "Deviation",
      `SPD ${fixed(routes.startDeviationKm)} km, EPD ${fixed(routes.endDeviationKm)} km, Fréchet ${fixed(routes.frechetKm)} km`,
    ],
    [
      "Displacement",
      `VMR ${fixed(routes.vectorMagnitudeRatio, 3)}, VCS ${fixed(routes.vectorCosineSimilarity, 3)}`,
    ],
    ["True routes", `${fixed(routes.trueLegs)} legs and ${fixed(routes.trueKm, 1)} km on average`],
    ...PERTURBATIONS.map(
      (kind): Figure => [`After a wrong ${kind}`, recoveryFigure(score.perturbations[kind])],
    ),
    ["Distance", estimateFigure(score.distance, "km")],
    ["Azimuth", estimateFigure(score.azimuth, "degrees")],
  ];
}
