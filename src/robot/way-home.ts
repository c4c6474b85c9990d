/** The way home from any pose: which turn of each joint to call home, and how to get there untouched. */
import { at, Fault } from "../core/errors.ts";
import { Random } from "../core/random.ts";
import { ARM_MARGIN_M } from "./clearance.ts";
import { add, dot, separation } from "./geometry.ts";
import { flangeOf, type Joint, type Joints, largestGap } from "./kinematics.ts";
import type { Trajectory } from "./rig.ts";
import { cellsOf, centreOf } from "./table.ts";
import { toolSizesM } from "./tool.ts";
import { endOf, pathOf, planJointMove, planLift } from "./trajectory.ts";
import type { Workcell } from "./workcell.ts";

const { PI, abs, min, max, round } = Math;
const DEGREE = PI / 180;
/** The most that a joint with more than a full turn of range is ever turned on the way home. */
const MAX_WINDING_RAD = 200 * DEGREE;
/** How far a waypoint may lie outside the angles between the start and home. */
const DETOUR_RAD = 60 * DEGREE;
const RANDOM_WAYPOINTS = 120;
const MAX_LINKS_TRIED = 400;
const MAX_ADVICE_TRIED = 12;
const MAX_LIFT_RAD = 1;
const HAND_STEP_RAD = 15 * DEGREE;
/** Fingertips that rest on the table may be measured this far into it. */
const RESTING_DEPTH_M = 0.005;
const LIMIT_MARGIN_RAD = 0.02;

export interface WayHome {
  /** The workcell whose `homeRad` the way ends at. */
  readonly workcell: Workcell;
  /** How far the first motion lifts the tool off the table; 0 where there is no such motion. */
  readonly liftM: number;
  /** Each is proven clear, and starts and ends at rest. */
  readonly motions: readonly Trajectory[];
}

function degrees(angleRad: number): string {
  const whole = round(angleRad / DEGREE) + 0;
  return `${whole > 0 ? "+" : ""}${whole}°`;
}

/** Each joint's turn from the first point to the last, and its whole travel where that is more. */
export function spellTravel({ kinematics }: Workcell, path: readonly Joints[]): string {
  const turns = kinematics.joints.map(({ name }, j) => {
    const angles = path.map((joints) => at(joints, j));
    const netRad = at(angles, angles.length - 1) - at(angles, 0);
    const wholeRad = angles.slice(1).reduce((sum, angle, i) => sum + abs(angle - at(angles, i)), 0);
    const detour = wholeRad - abs(netRad) > DEGREE ? ` (${round(wholeRad / DEGREE)}° in all)` : "";
    return `${name} ${degrees(netRad)}${detour}`;
  });
  return turns.join(", ");
}

function canWind({ minRad, maxRad }: Joint): boolean {
  return maxRad - minRad > 2 * PI;
}

const SPANS = new WeakMap<object, readonly (readonly [number, number])[]>();

/** How far below and above its home angle the work on the table takes each joint. */
function workingSpans(workcell: Workcell): readonly (readonly [number, number])[] {
  const { table, homeRad, up } = workcell;
  const known = SPANS.get(workcell);
  if (known) return known;
  const poses = [table, ...(table.beside ?? [])]
    .flatMap((lattice) => cellsOf(lattice).map((cell) => centreOf(lattice, cell)))
    .flatMap((spot) => [spot, add(spot, up, table.travelM)])
    .map((tip) => workcell.jointsFor(tip) ?? homeRad);
  const spans = homeRad.map((angle, j) =>
    poses.reduce<[number, number]>(
      ([low, high], joints) => [min(low, at(joints, j) - angle), max(high, at(joints, j) - angle)],
      [0, 0],
    ),
  );
  SPANS.set(workcell, spans);
  return spans;
}

/**
 * Home, with each joint whole turns from the file's angle: the nearest from which the table can be
 * worked within the joint's limits. Where the last joint is too far from any, half a turn will do
 * for it, since two fingers are alike.
 */
export function nearestHome(workcell: Workcell, joints: Joints): Joints {
  const spans = workingSpans(workcell);
  return workcell.kinematics.joints.map(({ minRad, maxRad }, j) => {
    const [homeRad, nowRad, [below, above]] = [
      at(workcell.homeRad, j),
      at(joints, j),
      at(spans, j),
    ];
    const fits = (angle: number): boolean =>
      angle + below > minRad + LIMIT_MARGIN_RAD && angle + above < maxRad - LIMIT_MARGIN_RAD;
    const nearestBy = (stepRad: number): number =>
      [-3, -2, -1, 1, 2, 3]
        .map((steps) => homeRad + steps * stepRad)
        .filter(fits)
        .reduce((a, b) => (abs(b - nowRad) < abs(a - nowRad) ? b : a), homeRad);
    const whole = nearestBy(2 * PI);
    return j === joints.length - 1 && abs(whole - nowRad) > MAX_WINDING_RAD ? nearestBy(PI) : whole;
  });
}

/** The joints that would have to wind too far. */
function woundJoints({ kinematics }: Workcell, from: Joints, home: Joints): number[] {
  return kinematics.joints.flatMap((joint, j) =>
    canWind(joint) && abs(at(home, j) - at(from, j)) > MAX_WINDING_RAD ? [j] : [],
  );
}

/** First those that only take the joints home in turn, then seeded ones that step aside. */
function waypointsBetween({ kinematics }: Workcell, from: Joints, to: Joints): Joints[] {
  const inTurn = Array.from({ length: 2 ** from.length - 2 }, (_, i) =>
    from.map((angle, j) => (((i + 1) >> j) & 1 ? at(to, j) : angle)),
  );
  const random = new Random("way home");
  const aside = Array.from({ length: RANDOM_WAYPOINTS }, () =>
    kinematics.joints.map((joint, j) => {
      const [low, high] = [min(at(from, j), at(to, j)), max(at(from, j), at(to, j))];
      const spareRad = canWind(joint) ? (MAX_WINDING_RAD - high + low) / 2 : DETOUR_RAD;
      const detourRad = min(DETOUR_RAD, spareRad);
      const first = max(joint.minRad + LIMIT_MARGIN_RAD, low - detourRad);
      const last = min(joint.maxRad - LIMIT_MARGIN_RAD, high + detourRad);
      // Half of the joints stay at either end, so that the way is easier to foresee.
      if (random.float() < 0.5) return at(random.pick([from, to]), j);
      return first + (last - first) * random.float();
    }),
  );
  return [...inTurn, ...aside];
}

/** The poses after `from` of a clear way through at most two waypoints. */
function swingOf(workcell: Workcell, from: Joints, to: Joints): Joints[] | undefined {
  const isClear = (...path: Joints[]): boolean => !workcell.clearance.touchOn(path, "free");
  if (isClear(from, to)) return [to];
  if (!isClear(from)) return undefined;
  const [reached, leading]: [Joints[], Joints[]] = [[], []];
  for (const waypoint of waypointsBetween(workcell, from, to)) {
    if (!isClear(waypoint)) continue;
    const [isReached, leads] = [isClear(from, waypoint), isClear(waypoint, to)];
    if (isReached && leads) return [waypoint, to];
    if (isReached) reached.push(waypoint);
    if (leads) leading.push(waypoint);
  }
  const link = reached
    .flatMap((a) => leading.map((b): [Joints, Joints] => [a, b]))
    .sort((p, q) => largestGap(...p) - largestGap(...q))
    .slice(0, MAX_LINKS_TRIED)
    .find((pair) => isClear(...pair));
  return link && [...link, to];
}

/**
 * Straight up, where the tool is low. Things on a table have no overhang, so a tool that rises
 * meets none of them, however it is tilted.
 */
function liftOf(workcell: Workcell, from: Joints): Trajectory | undefined {
  const { clearance, table, kinematics, robot } = workcell;
  const { x, y, z, position } = flangeOf(kinematics, from);
  const [widthM, thicknessM] = toolSizesM(robot).body;
  const tipM = workcell.heightOf(add(position, z, robot.tool.lengthM));
  if (tipM < -RESTING_DEPTH_M || !clearance.touchOn([from], "free")) return undefined;
  const dipM = (widthM * abs(dot(x, workcell.up)) + thicknessM * abs(dot(y, workcell.up))) / 2;
  const lowestM = min(tipM, workcell.heightOf(position)) - dipM;
  const liftM = max(table.travelM, table.tallestM + 2 * ARM_MARGIN_M) - lowestM;
  if (liftM <= 0) return undefined;
  try {
    const lift = planLift(workcell, from, liftM);
    const path = pathOf(lift);
    const isCalm = path.every(
      (joints) => !kinematics.isNearSingular?.(joints) && largestGap(joints, from) < MAX_LIFT_RAD,
    );
    return isCalm && !clearance.touchOn(path, "working") ? lift : undefined;
  } catch (error) {
    if (error instanceof Fault) return undefined;
    throw error;
  }
}

function searchFrom(workcell: Workcell, from: Joints): WayHome | undefined {
  const lift = liftOf(workcell, from);
  const start = lift ? endOf(lift) : from;
  const home = workcell.homedAt(nearestHome(workcell, start));
  if (woundJoints(workcell, start, home.homeRad).length > 0) return undefined;
  const poses = swingOf(workcell, start, home.homeRad);
  if (!poses) return undefined;
  const swings = poses.map((pose, i) => planJointMove(workcell, poses[i - 1] ?? start, pose));
  const liftM = separation(workcell.tipOf(start), workcell.tipOf(from));
  return { workcell: home, liftM, motions: lift ? [lift, ...swings] : swings };
}

/** Clear poses that one joint's turn leads to without meeting anything new, the nearest first. */
function handTurns({ kinematics, clearance }: Workcell, from: Joints): Joints[] {
  const poses = kinematics.joints.flatMap(({ minRad, maxRad }, j) =>
    [1, -1].flatMap((sign) => {
      const clear: Joints[] = [];
      for (let turnRad = HAND_STEP_RAD; turnRad < PI; turnRad += HAND_STEP_RAD) {
        const pose = from.with(j, at(from, j) + sign * turnRad);
        if (at(pose, j) < minRad || at(pose, j) > maxRad) break;
        if (!clearance.touchOn([...clear.slice(-1), pose], "free")) clear.push(pose);
        else if (clear.length > 0) break;
      }
      return clear;
    }),
  );
  return poses.sort((a, b) => largestGap(a, from) - largestGap(b, from));
}

/** Why no way was found, and the turns by hand after which there is one. */
function refusal(workcell: Workcell, from: Joints): Fault {
  const { kinematics, clearance } = workcell;
  const home = nearestHome(workcell, from);
  const wound = woundJoints(workcell, from, home);
  const unwound = from.map((angle, j) => (wound.includes(j) ? at(home, j) : angle));
  const advised =
    [...(wound.length > 0 ? [unwound] : []), ...handTurns(workcell, unwound)]
      .slice(0, MAX_ADVICE_TRIED)
      .find((pose) => searchFrom(workcell, pose)) ?? home;
  const turns = kinematics.joints.flatMap(({ name }, j) => {
    const turnRad = at(advised, j) - at(from, j);
    return abs(turnRad) < DEGREE
      ? []
      : [`${name} by ${degrees(turnRad)} to ${degrees(at(advised, j))}`];
  });
  const touch = clearance.touchOn([from], "free");
  const cause = touch
    ? `this pose has ${touch}`
    : wound.length > 0
      ? `going home would wind ${wound.map((j) => at(kinematics.joints, j).name).join(" and ")} through more than ${round(MAX_WINDING_RAD / DEGREE)}°`
      : `the swing would bring ${clearance.touchOn([from, home], "free")}, and no detour is clear`;
  return new Fault(
    `there is no safe way home: ${cause}. By hand, minding the cables, turn ${turns.join(", ")}; then start again`,
  );
}

/** Throws a fault that says what to turn by hand, where there is no way. */
export function planWayHome(workcell: Workcell, from: Joints): WayHome {
  const way = searchFrom(workcell, from);
  if (!way) throw refusal(workcell, from);
  return way;
}
