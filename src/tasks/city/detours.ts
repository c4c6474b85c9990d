/** The paper's three ways of spoiling one leg of a route (its section 4.3). */
import { at } from "../../core/errors.ts";
import type { Random } from "../../core/random.ts";
import { type City, type Point, roadNamed, samePoint } from "./city.ts";
import { DIRECTIONS, endOf, type Leg, legFrom, lengthKm, move, OPPOSITE, roomKm } from "./legs.ts";

export const PERTURBATIONS = ["road", "distance", "direction"] as const;
export type Perturbation = (typeof PERTURBATIONS)[number];

/** The place of the leg on the fastest road; the first, where a route takes that road twice. */
export function criticalStep(city: City, legs: readonly Leg[]): number {
  const speeds = legs.map(({ road }) => roadNamed(city, road)?.speed ?? 0);
  return speeds.indexOf(Math.max(...speeds));
}

function candidates(city: City, from: Point, route: readonly Leg[], kind: Perturbation): Leg[] {
  const { direction, km } = at(route, 0);
  if (kind === "distance") {
    const longest = Math.min(lengthKm(route), roomKm(city, from, direction));
    return Array.from({ length: longest }, (_, i) => legFrom(city, from, direction, i + 1)).filter(
      (leg) => leg.km !== km,
    );
  }
  const back = OPPOSITE[direction];
  const turns = DIRECTIONS.filter((other) => other !== direction && other !== back);
  return (kind === "road" ? turns : [back])
    .map((other) => legFrom(city, from, other, Math.min(km, roomKm(city, from, other))))
    .filter((leg) => leg.km > 0);
}

/**
 * A leg to take instead of the first of `route`: along the road that crosses it, of another length,
 * or backwards. It stays in the city and misses the goal. Undefined where there is no such leg.
 */
export function perturb(
  city: City,
  from: Point,
  route: readonly Leg[],
  kind: Perturbation,
  random: Random,
): Leg | undefined {
  const goal = endOf(from, route);
  const legs = candidates(city, from, route, kind).filter(
    (leg) => !samePoint(move(from, leg), goal),
  );
  return legs.length > 0 ? random.pick(legs) : undefined;
}
