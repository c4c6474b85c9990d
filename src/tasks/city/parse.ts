/** Reads numbers and legs out of a reply, leaving out any thinking. */
import { withoutThinking } from "../../core/reading/thinking.ts";
import { DIRECTIONS, type Direction, type Leg } from "./legs.ts";

const DIRECTION = DIRECTIONS.join("|");
const ROAD = "r_?\\d{1,4}";
const KM = "\\d{1,3}(?:\\.\\d{1,6})?(?= ?km\\b)";
const LEG = new RegExp(
  `\\b(?:(?:${DIRECTION}) (?:on|along) ${ROAD}|${ROAD} (?:heading )?(?:${DIRECTION})) for ${KM} ?km`,
  "gi",
);
const PARTS = {
  direction: new RegExp(DIRECTION, "i"),
  road: new RegExp(ROAD, "i"),
  km: new RegExp(KM, "i"),
};

const legMatches = (reply: string): RegExpExecArray[] => [...withoutThinking(reply).matchAll(LEG)];

export function parseLegs(reply: string): Leg[] {
  return legMatches(reply).map(([text]) => {
    const part = (pattern: RegExp): string => pattern.exec(text)?.[0].toLowerCase() ?? "";
    return {
      direction: part(PARTS.direction) as Direction,
      road: part(PARTS.road).replace(/^r_?/, "r_"),
      km: Number(part(PARTS.km)),
    };
  });
}

/** The reply up to its leg at `index`, which becomes `leg` in the reply's own wording. */
export function cutAtLeg(reply: string, index: number, leg: Leg): string {
  const match = legMatches(reply)[index];
  if (!match) throw new RangeError(`the reply has no leg ${index}`);
  const start = reply.lastIndexOf(withoutThinking(reply)) + match.index;
  const respelt = match[0]
    .replace(PARTS.direction, leg.direction)
    .replace(PARTS.road, leg.road)
    .replace(PARTS.km, String(leg.km));
  return reply.slice(0, start) + respelt;
}

function lastNumber(reply: string, unit: string): RegExpExecArray | undefined {
  const pattern = new RegExp(`(?<![\\w.]|\\d,)([-−]?\\d{1,9}(?:\\.\\d{1,20})?) ?(${unit})`, "gi");
  return [...withoutThinking(reply).matchAll(pattern)].at(-1);
}

const valueOf = (match: RegExpExecArray): number => Number(match[1]?.replace("−", "-"));

export function parseDistanceKm(reply: string): number | undefined {
  const match = lastNumber(reply, "km\\b|(?:kilo)?met(?:er|re)s?\\b");
  return match && valueOf(match) / (/^k/i.test(match[2] ?? "") ? 1 : 1000);
}

/** The same angle, above -180 and up to 180. */
export function wrapDegrees(degrees: number): number {
  return degrees - 360 * Math.ceil((degrees - 180) / 360);
}

export function parseAzimuthDeg(reply: string): number | undefined {
  const match = lastNumber(reply, "degrees?\\b|°");
  return match && wrapDegrees(valueOf(match));
}
