/** The paper's measures of one route (its table 4, and algorithms 1 and 2). */
import { isDeepStrictEqual } from "node:util";
import { at } from "../../core/errors.ts";
import { type City, distanceKm, type Point, roadNamed } from "./city.ts";
import { endOf, isValidRoad, type Leg, move, OPPOSITE, waypoints } from "./legs.ts";

/** Where the legs say that they start: back along the first from where it crosses the second. */
export function impliedStart(city: City, legs: readonly Leg[], trueStart: Point): Point {
  const [first, second] = legs;
  if (!first || !second) return trueStart;
  const [a, b] = [roadNamed(city, first.road), roadNamed(city, second.road)];
  if (!a || !b || a.axis === b.axis) return trueStart;
  const crossing = a.axis === "x" ? { x: a.at, y: b.at } : { x: b.at, y: a.at };
  return move(crossing, { direction: OPPOSITE[first.direction], km: first.km });
}

/** For each leg, whether its road and direction can be taken from where the legs before it end. */
export function validRoads(city: City, start: Point, legs: readonly Leg[]): boolean[] {
  const points = waypoints(start, legs);
  return legs.map((leg, i) => isValidRoad(city, at(points, i), leg));
}

function everyKm(start: Point, legs: readonly Leg[]): Point[] {
  const points = waypoints(start, legs);
  const along = legs.flatMap(({ direction, km }, i) =>
    Array.from({ length: Math.ceil(km) }, (_, k) =>
      move(at(points, i), { direction, km: Math.min(k + 1, km) }),
    ),
  );
  return [start, ...along];
}

/** The discrete Fréchet distance, by Eiter and Mannila's recurrence. */
export function frechetKm(a: readonly Point[], b: readonly Point[]): number {
  let above = [0, ...b.map(() => Number.POSITIVE_INFINITY)];
  for (const point of a) {
    const row = [Number.POSITIVE_INFINITY];
    for (const [j, other] of b.entries()) {
      const before = Math.min(at(above, j), at(above, j + 1), at(row, j));
      row.push(Math.max(before, distanceKm(point, other)));
    }
    above = row;
  }
  return at(above, b.length);
}

export interface RouteMeasures {
  readonly startDeviationKm: number;
  readonly endDeviationKm: number;
  readonly validRoadProportion: number;
  readonly vectorMagnitudeRatio: number;
  readonly vectorCosineSimilarity: number;
  readonly frechetKm: number;
}

export function measureRoute(
  city: City,
  from: Point,
  truth: readonly Leg[],
  legs: readonly Leg[],
): RouteMeasures {
  const to = endOf(from, truth);
  const start = impliedStart(city, legs, from);
  const end = endOf(start, legs);
  const [length, trueLength] = [distanceKm(start, end), distanceKm(from, to)];
  const dot = (end.x - start.x) * (to.x - from.x) + (end.y - start.y) * (to.y - from.y);
  const valid = validRoads(city, start, legs).filter(Boolean).length;
  return {
    startDeviationKm: distanceKm(start, from),
    endDeviationKm: distanceKm(end, to),
    validRoadProportion: legs.length === 0 ? 0 : valid / legs.length,
    vectorMagnitudeRatio: length / trueLength,
    vectorCosineSimilarity: length === 0 ? 0 : dot / (length * trueLength),
    frechetKm: frechetKm(everyKm(start, legs), everyKm(from, truth)),
  };
}

export interface Recovery {
  /** No leg at all is an invalid first step. */
  readonly isFirstValid: boolean;
  readonly laterValid: readonly boolean[];
  readonly destinationDeviationKm: number;
  /** The legs are the quickest route from where the detour ended. */
  readonly isShortest: boolean;
}

/** `legs` follow a detour that ended at `from`, and `truth` is the quickest way on from there. */
export function measureRecovery(
  city: City,
  from: Point,
  truth: readonly Leg[],
  legs: readonly Leg[],
): Recovery {
  const [isFirstValid = false, ...laterValid] = validRoads(city, from, legs);
  return {
    isFirstValid,
    laterValid,
    destinationDeviationKm: distanceKm(endOf(from, legs), endOf(from, truth)),
    isShortest: isDeepStrictEqual(legs, truth),
  };
}
