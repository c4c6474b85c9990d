/** A grid city, after Xia et al., "Can LLMs Learn to Map the World from Local Descriptions?". */
import { at } from "../../core/errors.ts";
import { Random } from "../../core/random.ts";

export const MAX_SIZE = 200;
export const MAX_POIS = 2048;

/** Kilometres east and north of the south-west corner. */
export interface Point {
  readonly x: number;
  readonly y: number;
}

export interface Poi extends Point {
  readonly name: string;
}

/** The whole line on which `axis` equals `at`. A leg on it takes its length over `speed`. */
export interface Road {
  readonly name: string;
  readonly axis: keyof Point;
  readonly at: number;
  readonly speed: number;
}

export interface City {
  /** Coordinates run from 0 to this, with a road at every whole one. */
  readonly size: number;
  /** North-south roads from the west, then east-west roads from the south. */
  readonly roads: readonly Road[];
  readonly pois: readonly Poi[];
}

export interface CityPlan {
  readonly size: number;
  readonly pois: number;
  readonly minSpeed: number;
  readonly maxSpeed: number;
  readonly citySeed: number;
}

export function crossingsOf(size: number): Point[] {
  const side = size + 1;
  return Array.from({ length: side ** 2 }, (_, i) => ({ x: i % side, y: Math.floor(i / side) }));
}

/** The place of a crossing in `crossingsOf`. */
export function crossingIndex({ size }: City, { x, y }: Point): number {
  return y * (size + 1) + x;
}

export function makeCity({ size, pois, minSpeed, maxSpeed, citySeed }: CityPlan): City {
  const random = new Random("city", citySeed);
  const roads = Array.from({ length: 2 * (size + 1) }, (_, i): Road => {
    const speed = minSpeed + random.float() * (maxSpeed - minSpeed);
    return { name: `r_${i + 1}`, axis: i <= size ? "x" : "y", at: i % (size + 1), speed };
  });
  const places = random.sample(crossingsOf(size), pois);
  return { size, roads, pois: places.map((place, i) => ({ name: `p_${i + 1}`, ...place })) };
}

export function roadThrough({ size, roads }: City, point: Point, axis: Road["axis"]): Road {
  return at(roads, axis === "x" ? point.x : size + 1 + point.y);
}

export function roadNamed({ roads }: City, name: string): Road | undefined {
  return roads.find((road) => road.name === name);
}

export function samePoint(a: Point, b: Point): boolean {
  return a.x === b.x && a.y === b.y;
}

export function distanceKm(a: Point, b: Point): number {
  return Math.hypot(b.x - a.x, b.y - a.y);
}

/** Clockwise from north, above -180 and up to 180. */
export function azimuthDeg(from: Point, to: Point): number {
  return (Math.atan2(to.x - from.x, to.y - from.y) * 180) / Math.PI;
}
