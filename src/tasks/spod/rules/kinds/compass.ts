/** Directions as one of eight sectors, with a distance. */
import { at } from "../../../../core/errors.ts";
import { CONSTANTS, fixed, numbersIn, type Sheet, tuple, unsigned } from "../arithmetic.ts";
import {
  bearingOf,
  COMPASS,
  type Compass,
  courseBetween,
  type Point,
  RADIANS_PER_DEGREE,
  SECTOR_DEG,
  sectorOf,
  travel,
} from "../formulas.ts";
import { drawDecimal, type Kind, named } from "../kind.ts";
import { drawPoint, workDistance, workOffsets } from "./distance.ts";
import { NODES } from "./graph.ts";

const SECTORS =
  "East is +x and north is +y. A direction is the nearest of the eight compass points, so each covers 45°. Choose the nearest option.";
/** Nearer than this to a sector's edge, rounding could change the direction. */
const EDGE_MARGIN = 0.05;

function spellRelation(from: Point, to: Point): string | undefined {
  const [bearing, distance] = courseBetween(from, to);
  const toEdgeDeg = Math.abs((bearing % SECTOR_DEG) - SECTOR_DEG / 2);
  return distance * Math.sin(toEdgeDeg * RADIANS_PER_DEGREE) < EDGE_MARGIN
    ? undefined
    : `${sectorOf(bearing)} at ${fixed(distance, 2)}`;
}

function workRelation(east: string, north: string, sheet: Sheet): string {
  const isWide = Math.abs(Number(east)) > Math.abs(Number(north));
  const [long, short] = isWide ? [east, north] : [north, east];
  const edge = sheet.sum("sector edge", `${unsigned(long)} * ${CONSTANTS.tanHalfSector}`, 2);
  const isDiagonal = Math.abs(Number(short)) > Number(edge);
  const [upright, sideways] = [Number(north) < 0 ? "S" : "N", Number(east) < 0 ? "W" : "E"];
  const direction = isDiagonal ? upright + sideways : isWide ? sideways : upright;
  sheet.note(`${unsigned(short)} ${isDiagonal ? ">" : "<"} ${edge}, so ${direction}`);
  return `${direction} at ${workDistance(east, north, sheet, 2)}`;
}

export const relativeDirection: Kind<null, readonly [from: Point, to: Point]> = {
  rules: `A point is (x, y). ${SECTORS}`,
  tolerance: 0.018,
  openings: named(COMPASS),
  scene: () => null,
  move: (_, random) => [drawPoint(random), drawPoint(random)],
  answer: (_, [from, to]) => spellRelation(from, to),
  // As in the paper, no two options name one direction.
  clash: (a, b) => a.split(" ")[0] === b.split(" ")[0],
  wordings(_, [p, q]) {
    const [from, to] = [tuple(p, 2), tuple(q, 2)];
    return [
      `The tower is at ${from} and the well is at ${to}. In which direction, and how far, is the well from the tower?`,
      `You stand at ${from} and see a flag at ${to}. Where is the flag from you?`,
      `A boat sails straight from ${from} to ${to}. Which way does it go, and how far?`,
      `Seen from a camp at ${from}, where is a spring at ${to}?`,
    ];
  },
  work: (_, [from, to], sheet) => ({
    observed: `from ${tuple(from, 2)} to ${tuple(to, 2)}`,
    result: workRelation(...workOffsets(from, to, sheet), sheet),
  }),
};

interface Survey {
  readonly origin: Point;
  readonly latest: Point;
}
type Leg = readonly [way: Compass, distance: number];

const placed = ({ latest }: Survey, [way, distance]: Leg): Point =>
  travel(latest, [[bearingOf(way), distance]]);

export const spatialRelations: Kind<Survey, Leg> = {
  rules: `Each new marker lies exactly along the compass point that is given for it. ${SECTORS}`,
  tolerance: 0.04,
  openings: named(COMPASS),
  words: named(NODES),
  scene(random) {
    const origin: Point = [drawDecimal(random, 0, 50, 2), drawDecimal(random, 0, 50, 2)];
    return { origin, latest: origin };
  },
  move: (_, random) => [random.pick(COMPASS), drawDecimal(random, 1, 10, 2)],
  answer: (survey, leg) => spellRelation(survey.origin, placed(survey, leg)),
  next: (survey, leg) => ({ ...survey, latest: placed(survey, leg) }),
  wordings({ origin }, [way, distance], turn) {
    const [first, last, added] = [0, turn, turn + 1].map((i) => at(NODES, i));
    const opening = turn === 0 ? `Marker ${first} is at ${tuple(origin, 2)}. ` : "";
    const leg = `${fixed(distance, 2)} units ${way} of ${last}`;
    return [
      `${opening}Marker ${added} is ${leg}. Where is ${added}, seen from ${first}?`,
      `${opening}We put ${added} down ${leg}. In which direction, and how far, is ${added} from ${first}?`,
      `${opening}Next comes ${added}, which lies ${leg}. How does ${added} lie from ${first}?`,
    ];
  },
  work(_, [way, distance], sheet, kept = tuple([0, 0], 2)) {
    const length = fixed(distance, 2);
    const part =
      way.length === 1 ? length : sheet.sum("each way", `${length} * ${CONSTANTS.diagonal}`, 2);
    const moved = (name: string, from: string, plus: string, minus: string): string => {
      const sign = way.includes(plus) ? "+" : way.includes(minus) ? "-" : undefined;
      return sign ? sheet.sum(name, `${from} ${sign} ${part}`, 2) : from;
    };
    const before = numbersIn(kept);
    const [east, north] = [
      moved("dx", at(before, 0), "E", "W"),
      moved("dy", at(before, 1), "N", "S"),
    ];
    return {
      observed: `a leg of ${length} to the ${way}`,
      result: workRelation(east, north, sheet),
      kept: tuple([east, north], 2),
    };
  },
};
