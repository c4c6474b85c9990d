/** The exact answers. Gold reasoning reaches them by its own sums, and is checked against these. */
import { at } from "../../../core/errors.ts";

export type Point = readonly [x: number, y: number];
export type Vector = readonly [x: number, y: number, z: number];
/** The bearing runs clockwise from north, from 0 to 360. */
export type Course = readonly [bearingDeg: number, distance: number];
export type Edge = readonly [string, string];

export const COMPASS = ["N", "NE", "E", "SE", "S", "SW", "W", "NW"] as const;
export type Compass = (typeof COMPASS)[number];
export const SECTOR_DEG = 45;
export const EARTH_RADIUS_KM = 6371;
export const RADIANS_PER_DEGREE = Math.PI / 180;

const sin = (degrees: number): number => Math.sin(degrees * RADIANS_PER_DEGREE);
const cos = (degrees: number): number => Math.cos(degrees * RADIANS_PER_DEGREE);
const azimuth = (east: number, north: number): number =>
  (Math.atan2(east, north) / RADIANS_PER_DEGREE + 360) % 360;

export const bearingOf = (direction: Compass): number => COMPASS.indexOf(direction) * SECTOR_DEG;

export function sectorOf(bearingDeg: number): Compass {
  return at(COMPASS, Math.round(bearingDeg / SECTOR_DEG) % COMPASS.length);
}

/** East is +x and north is +y. */
export function travel(start: Point, legs: readonly Course[]): Point {
  return legs.reduce<Point>(
    ([x, y], [bearing, distance]) => [x + distance * sin(bearing), y + distance * cos(bearing)],
    start,
  );
}

export function courseBetween(from: Point, to: Point): Course {
  const [east, north] = [to[0] - from[0], to[1] - from[1]];
  return [azimuth(east, north), Math.hypot(east, north)];
}

/** The first bearing and the haversine kilometres. Points are (longitude, latitude). */
export function greatCircle([lon1, lat1]: Point, [lon2, lat2]: Point): Course {
  const across = lon2 - lon1;
  const haversine = sin((lat2 - lat1) / 2) ** 2 + cos(lat1) * cos(lat2) * sin(across / 2) ** 2;
  return [
    azimuth(sin(across) * cos(lat2), cos(lat1) * sin(lat2) - sin(lat1) * cos(lat2) * cos(across)),
    2 * EARTH_RADIUS_KM * Math.asin(Math.sqrt(haversine)),
  ];
}

/** On a screen, where 90° is down and +y. Each coordinate stops at 0 and at `max`. */
export function slide([x, y]: Point, distance: number, degrees: number, max: number): Point {
  const clamp = (value: number): number => Math.min(max, Math.max(0, value));
  return [clamp(x + distance * cos(degrees)), clamp(y + distance * sin(degrees))];
}

/** Rodrigues' formula, by the right-hand rule. The axis may have any length. */
export function rotate([x, y, z]: Vector, axis: Vector, degrees: number): Vector {
  const length = Math.hypot(...axis);
  const [a, b, c] = [axis[0] / length, axis[1] / length, axis[2] / length];
  const along = (a * x + b * y + c * z) * (1 - cos(degrees));
  const mix = (own: number, cross: number, unit: number): number =>
    own * cos(degrees) + cross * sin(degrees) + unit * along;
  return [mix(x, b * z - c * y, a), mix(y, c * x - a * z, b), mix(z, a * y - b * x, c)];
}

export function freeArea(
  [width, height]: Point,
  rectangles: readonly Point[],
  radii: readonly number[],
): number {
  const areas = [...rectangles.map(([w, h]) => w * h), ...radii.map((r) => Math.PI * r ** 2)];
  return areas.reduce((left, area) => left - area, width * height);
}

export function neighboursOf(edges: readonly Edge[], node: string): string[] {
  return edges.filter((edge) => edge.includes(node)).map(([a, b]) => (a === node ? b : a));
}

/** Every path with the fewest edges. */
export function shortestPaths(edges: readonly Edge[], source: string, target: string): string[][] {
  const seen = new Set<string>();
  const endOf = (path: readonly string[]): string => at(path, path.length - 1);
  let paths = [[source]];
  while (paths.length > 0 && !paths.some((path) => endOf(path) === target)) {
    for (const path of paths) seen.add(endOf(path));
    paths = paths.flatMap((path) =>
      neighboursOf(edges, endOf(path))
        .filter((node) => !seen.has(node))
        .map((node) => [...path, node]),
    );
  }
  return paths.filter((path) => endOf(path) === target);
}

/** The ring as it is seen after turning clockwise by some doors. */
export function turned<T>(ring: readonly T[], doors: number): T[] {
  return [...ring.slice(doors), ...ring.slice(0, doors)];
}

/** Where the first door of `before` stands in `after`, from 1. Undefined unless one turn fits. */
export function doorAfter(before: readonly string[], after: readonly string[]): number | undefined {
  const places = [...after.keys()].filter((place) =>
    before.every((colour, i) => colour === after[(place + i) % after.length]),
  );
  return places.length === 1 ? at(places, 0) + 1 : undefined;
}
