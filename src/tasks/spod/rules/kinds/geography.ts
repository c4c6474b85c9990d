/** Bearings between places, in the quadrant form that the paper uses. */
import { at } from "../../../../core/errors.ts";
import { CONSTANTS, fixed, type Sheet, tuple, unsigned } from "../arithmetic.ts";
import {
  type Course,
  courseBetween,
  EARTH_RADIUS_KM,
  greatCircle,
  type Point,
  travel,
} from "../formulas.ts";
import { drawDecimal, drawNear, type Kind, named } from "../kind.ts";
import { workDistance } from "./distance.ts";

const BEARINGS =
  "A bearing like S20°E means 20° from south toward east. Choose the nearest option.";
/** Nearer than these to an axis, or to the start, rounding could change the quadrant. */
const AXIS_MARGIN_DEG = 2;
const MIN_KM = 3;

interface Quadrant {
  readonly upright: string;
  readonly angle: string;
  readonly sideways: string;
}

function quadrantOf(bearing: number): Quadrant {
  const folded = Math.min(bearing, 360 - bearing);
  return {
    upright: folded < 90 ? "N" : "S",
    angle: fixed(Math.min(folded, 180 - folded), 1),
    sideways: bearing < 180 ? "E" : "W",
  };
}

const spellBearing = ({ upright, angle, sideways }: Quadrant): string =>
  `${upright}${angle}°${sideways}`;

function spellCourse([bearing, km]: Course): string | undefined {
  const isClear = Math.abs((bearing % 90) - 45) < 45 - AXIS_MARGIN_DEG && km >= MIN_KM;
  return isClear ? `${spellBearing(quadrantOf(bearing))} at ${fixed(km, 1)} km` : undefined;
}

function workCourse(east: string, north: string, sheet: Sheet): string {
  const bearing = spellBearing({
    upright: Number(north) < 0 ? "S" : "N",
    angle: sheet.sum("angle", `atan(${unsigned(east)} / ${unsigned(north)})`, 1),
    sideways: Number(east) < 0 ? "W" : "E",
  });
  return `${bearing} at ${workDistance(east, north, sheet, 1)} km`;
}

const OPENINGS = named(["N", "S"]);
const DECIMALS = 6;

export const doublePoint: Kind<Point, Point> = {
  rules: `A place is (longitude east, latitude north), in degrees. The Earth is a sphere of radius ${EARTH_RADIUS_KM} km. Give the great-circle bearing at the start, and the distance. ${BEARINGS}`,
  tolerance: 0.5,
  openings: OPENINGS,
  scene: (random) => [
    drawDecimal(random, 100, 130, DECIMALS),
    drawDecimal(random, 20, 45, DECIMALS),
  ],
  move: ([lon, lat], random) => [
    drawNear(random, lon, 0.35, [0, 180], DECIMALS),
    drawNear(random, lat, 0.35, [0, 90], DECIMALS),
  ],
  vary: ([lon, lat], random) => [
    drawNear(random, lon, 0.1, [0, 180], DECIMALS),
    drawNear(random, lat, 0.1, [0, 90], DECIMALS),
  ],
  answer: (p, q) => spellCourse(greatCircle(p, q)),
  wordings(p, q) {
    const [from, to] = [tuple(p, DECIMALS), tuple(q, DECIMALS)];
    return [
      `The mast is at ${from} and the dam is at ${to}. What are the bearing and distance of the dam from the mast?`,
      `A helicopter flies from ${from} to ${to}. What course does it set, and how far does it fly?`,
      `Seen from a beacon at ${from}, where is a ship at ${to}?`,
    ];
  },
  work(p, q, sheet) {
    const span = (name: string, axis: 0 | 1): string =>
      sheet.sum(name, `${fixed(q[axis], DECIMALS)} - ${fixed(p[axis], DECIMALS)}`, 4);
    const [lon, lat] = [span("longitude", 0), span("latitude", 1)];
    const shrink = sheet.sum("shrink", `cos(${fixed(p[1], DECIMALS)} + ${lat} / 2)`, 4);
    const east = sheet.sum("dx", `${lon} * ${CONSTANTS.kmPerDegree} * ${shrink}`, 2);
    const north = sheet.sum("dy", `${lat} * ${CONSTANTS.kmPerDegree}`, 2);
    return {
      observed: `from ${tuple(p, DECIMALS)} to ${tuple(q, DECIMALS)}, near enough to treat as flat`,
      result: workCourse(east, north, sheet),
    };
  },
};

const PLACES =
  "bakery bridge cinema clinic depot ferry harbour hotel library market mill museum park school stadium station"
    .split(" ")
    .map((place) => `the ${place}`);
const LEGS = 3;
const LEG_KM = [1, 30] as const;

const spellLeg = ([bearing, km]: Course): string =>
  `${fixed(km, 1)} km ${spellBearing(quadrantOf(bearing))}`;

export const multiPoint: Kind<null, Course[]> = {
  rules: `Treat the ground as flat. ${BEARINGS}`,
  tolerance: 0.5,
  openings: OPENINGS,
  words: named(PLACES),
  scene: () => null,
  move: (_, random) =>
    Array.from({ length: LEGS }, () => [
      drawDecimal(random, 0, 359.9, 1),
      drawDecimal(random, ...LEG_KM, 1),
    ]),
  vary: (legs, random) =>
    legs.map(([bearing, km]) => [
      drawNear(random, bearing, 20, [0, 359.9], 1),
      drawNear(random, km, 4, LEG_KM, 1),
    ]),
  answer: (_, legs) => spellCourse(courseBetween([0, 0], travel([0, 0], legs))),
  wordings(_, legs, __, random) {
    const places = random.sample(PLACES, LEGS + 1);
    const [first, last] = [at(places, 0), at(places, LEGS)];
    const facts = legs.map((leg, i) => `${places[i + 1]} is ${spellLeg(leg)} of ${places[i]}`);
    const stages = legs.map((leg, i) => `${spellLeg(leg)} to ${places[i + 1]}`);
    return [
      `On a map, ${facts.join("; ")}. Where is ${last}, seen from ${first}?`,
      `We know that ${facts.toReversed().join("; ")}. What are the bearing and distance of ${last} from ${first}?`,
      `A courier leaves ${first} and rides ${stages.join(", then ")}. How does ${last} lie from ${first}?`,
    ];
  },
  work(_, legs, sheet) {
    const total = (name: string, way: string, part: string, side: keyof Quadrant): string => {
      const terms = legs.map(([bearing, km]) => {
        const quadrant = quadrantOf(bearing);
        const sign = "SW".includes(quadrant[side]) ? "-" : "";
        return sheet.sum(way, `${sign}${fixed(km, 1)} * ${part}(${quadrant.angle})`, 2);
      });
      return sheet.sum(name, terms.join(" + "), 2);
    };
    const east = total("dx", "east", "sin", "sideways");
    return {
      observed: `the legs are ${legs.map(spellLeg).join(", ")}`,
      result: workCourse(east, total("dy", "north", "cos", "upright"), sheet),
    };
  },
};
