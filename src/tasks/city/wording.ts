/** Every sentence that a model reads or is taught, apart from the OODA trace. */
import { azimuthDeg, distanceKm } from "./city.ts";
import type { Leg } from "./legs.ts";
import type { Pair } from "./split.ts";

export const CITY_PROMPT_VERSION = 1;

/** Each is one token of a model trained from scratch. */
export const PHRASES = {
  from: "From ",
  seenFrom: "Seen from ",
  to: " to ",
  offFrom: " from ",
  stands: " away, stands ",
  howFar: "How far is it from ",
  whichWay: "What is the azimuth from ",
  whereIs: "What are the azimuth and distance from ",
  crow: "As the crow flies",
  clockwise: "Clockwise from north",
  whichRoute: "What is the quickest route from ",
  howToGet: "How do I get from ",
  start: "Start at ",
  toGet: "To get from ",
  arrive: ", and arrive at ",
  follow: ", follow",
} as const;

const w = PHRASES;

export const azimuthWord = (degrees: number): string => `, ${degrees} degrees`;
export const wholeKmWord = (km: number): string => `, ${km}.`;
export const tenthsWord = (tenths: number): string => `${tenths} km`;
export const lengthWord = (km: number): string => ` for ${km} km`;
export const goWord = (direction: Leg["direction"]): string => `go ${direction} on`;

function azimuth([a, b]: Pair): string {
  const degrees = Math.round(azimuthDeg(a, b));
  return azimuthWord(degrees === -180 ? 180 : degrees);
}

function distance([a, b]: Pair): string {
  const tenths = Math.round(10 * distanceKm(a, b));
  return wholeKmWord(Math.floor(tenths / 10)) + tenthsWord(tenths % 10);
}

const between = ([a, b]: Pair): string => a.name + w.to + b.name;

export const RELATION_SENTENCES: readonly ((pair: Pair) => string)[] = [
  (pair) => w.from + between(pair) + azimuth(pair) + distance(pair),
  (pair) => between(pair) + distance(pair) + azimuth(pair),
  (pair) => pair[1].name + azimuth(pair) + distance(pair) + w.offFrom + pair[0].name,
  (pair) => w.seenFrom + pair[0].name + azimuth(pair) + distance(pair) + w.stands + pair[1].name,
];

export const QUESTIONS = {
  distance: (pair: Pair): string => `${w.howFar}${between(pair)}?`,
  azimuth: (pair: Pair): string => `${w.whichWay}${between(pair)}?`,
  relation: (pair: Pair): string => `${w.whereIs}${between(pair)}?`,
  route: (pair: Pair): string => `${w.whichRoute}${between(pair)}?`,
  directions: (pair: Pair): string => `${w.howToGet}${between(pair)}?`,
} as const;

export const RELATION_ANSWERS = {
  distance: (pair: Pair): string => w.crow + distance(pair),
  azimuth: (pair: Pair): string => w.clockwise + azimuth(pair),
  relation: (pair: Pair): string => w.clockwise + azimuth(pair) + distance(pair),
} as const;

export function spellLeg({ direction, road, km }: Leg): string {
  return `${goWord(direction)} ${road}${lengthWord(km)}`;
}

export const spellLegs = (legs: readonly Leg[]): string =>
  legs.map((leg) => `, ${spellLeg(leg)}`).join("");
const follows = (legs: readonly Leg[]): string =>
  legs
    .map(({ road, direction, km }) => `${w.follow} ${road} ${direction}${lengthWord(km)}`)
    .join("");

export const ROUTE_SENTENCES: readonly ((pair: Pair, legs: readonly Leg[]) => string)[] = [
  ([a, b], legs) => w.start + a.name + spellLegs(legs) + w.arrive + b.name,
  ([a, b], legs) => w.start + a.name + follows(legs) + w.arrive + b.name,
  (pair, legs) => w.toGet + between(pair) + spellLegs(legs),
  (pair, legs) => w.toGet + between(pair) + follows(legs),
];
