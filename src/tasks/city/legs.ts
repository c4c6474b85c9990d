/** A route is a list of legs, each a stretch of one road. */
import { type City, type Point, type Road, roadThrough } from "./city.ts";

export const DIRECTIONS = ["north", "east", "south", "west"] as const;
export type Direction = (typeof DIRECTIONS)[number];

export interface Leg {
  readonly direction: Direction;
  readonly road: string;
  readonly km: number;
}

const STEPS: Record<Direction, Point> = {
  north: { x: 0, y: 1 },
  east: { x: 1, y: 0 },
  south: { x: 0, y: -1 },
  west: { x: -1, y: 0 },
};

export const OPPOSITE: Record<Direction, Direction> = {
  north: "south",
  east: "west",
  south: "north",
  west: "east",
};

/** The road that leaves a crossing in this direction. */
export function roadToward(city: City, from: Point, direction: Direction): Road {
  return roadThrough(city, from, STEPS[direction].x === 0 ? "x" : "y");
}

export function legFrom(city: City, from: Point, direction: Direction, km: number): Leg {
  return { direction, road: roadToward(city, from, direction).name, km };
}

/** How far the city's edge is. */
export function roomKm({ size }: City, { x, y }: Point, direction: Direction): number {
  return { north: size - y, east: size - x, south: y, west: x }[direction];
}

/** Goes by direction and length alone, whatever road the leg names, and even past the edge. */
export function move({ x, y }: Point, { direction, km }: Omit<Leg, "road">): Point {
  return { x: x + STEPS[direction].x * km, y: y + STEPS[direction].y * km };
}

/** The start, and the end of each leg. */
export function waypoints(start: Point, legs: readonly Leg[]): Point[] {
  let here: Point = { x: start.x, y: start.y };
  return [here, ...legs.map((leg) => (here = move(here, leg)))];
}

export function endOf(start: Point, legs: readonly Leg[]): Point {
  return legs.reduce<Point>(move, { x: start.x, y: start.y });
}

export function lengthKm(legs: readonly Leg[]): number {
  return legs.reduce((sum, { km }) => sum + km, 0);
}

export function isCrossing({ size }: City, { x, y }: Point): boolean {
  return [x, y].every((c) => Number.isInteger(c) && c >= 0 && c <= size);
}

/** Whether the leg's road leaves this very point in the leg's direction. */
export function isValidRoad(city: City, from: Point, { direction, road }: Leg): boolean {
  return (
    isCrossing(city, from) &&
    roomKm(city, from, direction) > 0 &&
    roadToward(city, from, direction).name === road
  );
}
