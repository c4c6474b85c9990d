/** Every figure of a city run, from its record. */

import { isDeepStrictEqual } from "node:util";
import { at, InputError } from "../../core/errors.ts";
import { type RateSummary, rateOf } from "../../records/statistics.ts";
import type { Scorer } from "../../records/stored-task.ts";
import { azimuthDeg, type City, crossingIndex, distanceKm } from "./city.ts";
import { PERTURBATIONS, type Perturbation } from "./detours.ts";
import { type EstimateScore, mean, scoreEstimates } from "./estimates.ts";
import { isCrossing, type Leg, lengthKm, waypoints } from "./legs.ts";
import { Navigator } from "./navigator.ts";
import { parseAzimuthDeg, parseDistanceKm, parseLegs, wrapDegrees } from "./parse.ts";
import { type Asked, type CityRecord, readCity, readRecord } from "./record.ts";
import {
  measureRecovery,
  measureRoute,
  type Recovery,
  type RouteMeasures,
} from "./route-metrics.ts";
import { bothWays } from "./split.ts";
import { turnCounts, turnThresholds } from "./turns.ts";

type Means<Measures> = { readonly [Key in keyof Measures]: number | null };
type ByPerturbation<Value> = Readonly<Record<Perturbation, Value>>;

export interface RoutesScore extends Means<RouteMeasures> {
  readonly shortest: RateSummary;
  /** Over the pairs where no route to the goal turns at the start, so none ends in this one. */
  readonly shortestFromNewStarts: RateSummary;
  readonly trueLegs: number | null;
  readonly trueKm: number | null;
}

export interface RecoveryScore {
  readonly firstStep: RateSummary;
  readonly subsequentAccuracy: number | null;
  readonly destinationDeviationKm: number | null;
  readonly shortest: RateSummary;
}

export interface CityScore {
  readonly shortestPathAccuracy: number | null;
  readonly firstStepAccuracy: ByPerturbation<number | null>;
  readonly distance: EstimateScore;
  readonly azimuth: EstimateScore;
  readonly routes: RoutesScore;
  readonly testRoutes: RoutesScore;
  readonly perturbations: ByPerturbation<RecoveryScore>;
  /** The detours that start and end where at least `minTurns` training routes turn. */
  readonly byTurnFrequency: readonly (ByPerturbation<RecoveryScore> & { minTurns: number })[];
}

const share = (hits: readonly boolean[]): RateSummary =>
  rateOf(hits.filter(Boolean).length, hits.length);

function byPerturbation<Value>(valueOf: (kind: Perturbation) => Value): ByPerturbation<Value> {
  const entries = PERTURBATIONS.map((kind) => [kind, valueOf(kind)]);
  return Object.fromEntries(entries) as ByPerturbation<Value>;
}

/** A reply that was cut off is never exact, since it might have gone on. */
export function isShortest(
  { reply, truncated }: Pick<Asked, "reply" | "truncated">,
  truth: readonly Leg[],
): boolean {
  return !truncated && isDeepStrictEqual(parseLegs(reply), truth);
}

function scoreRoutes(city: City, navigator: Navigator, steps: readonly Asked[]): RoutesScore {
  const routes = steps.map((step) => {
    const truth = navigator.route(...step.pair);
    return {
      ...measureRoute(city, step.pair[0], truth, parseLegs(step.reply)),
      isShortest: isShortest(step, truth),
      isNewStart: !navigator.isTurnToward(...step.pair),
      trueLegs: truth.length,
      trueKm: lengthKm(truth),
    };
  });
  const meanOf = (key: keyof RouteMeasures | "trueLegs" | "trueKm"): number | null =>
    mean(routes.map((route) => route[key]));
  return {
    shortest: share(routes.map((route) => route.isShortest)),
    shortestFromNewStarts: share(routes.flatMap((r) => (r.isNewStart ? r.isShortest : []))),
    startDeviationKm: meanOf("startDeviationKm"),
    endDeviationKm: meanOf("endDeviationKm"),
    validRoadProportion: meanOf("validRoadProportion"),
    vectorMagnitudeRatio: meanOf("vectorMagnitudeRatio"),
    vectorCosineSimilarity: meanOf("vectorCosineSimilarity"),
    frechetKm: meanOf("frechetKm"),
    trueLegs: meanOf("trueLegs"),
    trueKm: meanOf("trueKm"),
  };
}

function scoreRecoveries(recoveries: readonly Recovery[]): RecoveryScore {
  return {
    firstStep: share(recoveries.map(({ isFirstValid }) => isFirstValid)),
    subsequentAccuracy: share(recoveries.flatMap(({ laterValid }) => laterValid)).rate,
    destinationDeviationKm: mean(recoveries.map((one) => one.destinationDeviationKm)),
    shortest: share(recoveries.map((one) => one.isShortest)),
  };
}

export function scoreCity({ city, split, steps }: CityRecord, navigator: Navigator): CityScore {
  const asked = (kind: Asked["question"]): Asked[] => steps.filter((s) => s.question === kind);
  const turns = turnCounts(city, navigator, bothWays(split.trainRoutes));
  const detours = asked("detour").map((step) => {
    const { pair, prefill = "", perturbation, reply, truncated } = step;
    const ends = waypoints(pair[0], parseLegs(prefill)).slice(-2);
    if (ends.length < 2 || !ends.every((end) => isCrossing(city, end)))
      throw new InputError(`episode ${step.episode}: the prefill holds no detour within the city`);
    const here = at(ends, 1);
    const recovery = measureRecovery(city, here, navigator.route(here, pair[1]), parseLegs(reply));
    return {
      ...recovery,
      isShortest: recovery.isShortest && !truncated,
      perturbation,
      turns: Math.min(...ends.map((end) => at(turns, crossingIndex(city, end)))),
    };
  });
  const above = (minTurns: number): ByPerturbation<RecoveryScore> =>
    byPerturbation((kind) =>
      scoreRecoveries(detours.filter((one) => one.perturbation === kind && one.turns >= minTurns)),
    );
  const routes = scoreRoutes(city, navigator, asked("route"));
  const perturbations = above(0);
  return {
    shortestPathAccuracy: routes.shortest.rate,
    firstStepAccuracy: byPerturbation((kind) => perturbations[kind].firstStep.rate),
    distance: scoreEstimates(
      asked("distance").map(({ pair, reply }) => ({
        truth: distanceKm(...pair),
        value: parseDistanceKm(reply),
      })),
    ),
    azimuth: scoreEstimates(
      asked("azimuth").map(({ pair, reply }) => ({
        truth: azimuthDeg(...pair),
        value: parseAzimuthDeg(reply),
      })),
      wrapDegrees,
    ),
    routes,
    testRoutes: scoreRoutes(city, navigator, asked("test_route")),
    perturbations,
    byTurnFrequency: turnThresholds(turns).map((minTurns) => ({ minTurns, ...above(minTurns) })),
  };
}

export async function scoreFolder(folder: string): Promise<CityScore> {
  const record = await readRecord(folder);
  return scoreCity(record, new Navigator(record.city));
}

export function cityScorer(folder: string): Scorer<object, CityScore> {
  const { city, split, askedIn } = readCity(folder);
  const navigator = new Navigator(city);
  const steps: Asked[] = [];
  return {
    add: (_, rows) => void steps.push(...rows.map((row) => askedIn(row))),
    result: () => scoreCity({ city, split, steps }, navigator),
  };
}
