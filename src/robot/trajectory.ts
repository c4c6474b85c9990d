/**
 * Straight tool paths as timed joint trajectories. Progress along the line follows the quintic
 * 10u³ - 15u⁴ + 6u⁵, which starts and ends with no speed or acceleration. Points carry position,
 * velocity and acceleration, which is what `FollowJointTrajectory` controllers interpolate.
 */
import { at, Fault } from "../core/errors.ts";
import { add, separation, type Vec3 } from "./geometry.ts";
import { flangeOf, type Joints, largestGap } from "./kinematics.ts";
import type { Trajectory, TrajectoryPoint } from "./rig.ts";
import type { Workcell } from "./workcell.ts";

const MIN_INTERVALS = 10;
const METRES_PER_INTERVAL = 0.01;
const PEAK_PROGRESS_RATE = 15 / 8;
/** Limits are checked at the points; this covers the peaks between them. */
const HEADROOM = 1.08;
const NEGLIGIBLE_M = 2e-4;
const DERIVATIVE_STEP_M = 1e-4;

interface Path {
  /** How far the fingertips travel, at most. */
  readonly metres: number;
  /** `progress` runs from 0 to 1. `near` is the last point's joints. */
  jointsAt(progress: number, near: Joints): Joints;
}

/** A simulated arm starts each move from exactly the same joints, again and again. */
const LINES = new WeakMap<Workcell, Map<number, PlannedLine>>();
const MAX_LINES = 1024;

interface PlannedLine {
  readonly ends: readonly number[];
  readonly line: Trajectory;
}

export function planLine(workcell: Workcell, from: Joints, to: Vec3): Trajectory {
  const lines = LINES.get(workcell) ?? new Map<number, PlannedLine>();
  LINES.set(workcell, lines);
  const ends = from.concat(to);
  // Spelling the numbers out as a key would cost more than the rest of a simulated motion.
  const hash = ends.reduce((sum, value) => sum * Math.E + value);
  const known = lines.get(hash);
  if (known && largestGap(known.ends, ends) === 0) return known.line;
  const line = straight(workcell, from, to, (tip, near) => workcell.jointsFor(tip, near));
  if (lines.size < MAX_LINES) lines.set(hash, { ends, line });
  return line;
}

/** Straight up from the table, with the tool turned as it is. */
export function planLift(workcell: Workcell, from: Joints, metres: number): Trajectory {
  const { kinematics, robot, up } = workcell;
  const flange = flangeOf(kinematics, from);
  return straight(workcell, from, add(workcell.tipOf(from), up, metres), (tip, near) =>
    kinematics.solve({ ...flange, position: add(tip, flange.z, -robot.tool.lengthM) }, near),
  );
}

function straight(
  workcell: Workcell,
  from: Joints,
  to: Vec3,
  jointsFor: (tip: Vec3, near: Joints) => Joints | undefined,
): Trajectory {
  const start = workcell.tipOf(from);
  const line = add(to, start, -1);
  return timed(workcell, from, {
    metres: separation(start, to),
    jointsAt(progress, near) {
      const tip = progress === 1 ? to : add(start, line, progress);
      const joints = jointsFor(tip, near);
      if (!joints)
        throw new Fault(`the arm cannot reach [${tip.map((m) => m.toFixed(3)).join(", ")}]`);
      return joints;
    },
  });
}

/** Every joint turns evenly. The tool's path is a curve, so the caller must check it. */
export function planJointMove(workcell: Workcell, from: Joints, to: Joints): Trajectory {
  const jointsAt = (progress: number): Joints =>
    from.map((angle, j) => angle + (at(to, j) - angle) * progress);
  const pieces = 100;
  const tipAt = (piece: number): Vec3 => workcell.tipOf(jointsAt(piece / pieces));
  const longest = Math.max(
    ...Array.from({ length: pieces }, (_, piece) => separation(tipAt(piece), tipAt(piece + 1))),
  );
  return timed(workcell, from, {
    metres: Math.max(pieces * longest, METRES_PER_INTERVAL),
    jointsAt,
  });
}

function timed(workcell: Workcell, from: Joints, path: Path): Trajectory {
  const { metres } = path;
  const still = from.map(() => 0);
  if (metres < NEGLIGIBLE_M)
    return [{ timeS: 0, positions: from, velocities: still, accelerations: still }];
  let near = from;
  const jointsAt = (progress: number): Joints => path.jointsAt(progress, near);

  // First as if the move took one second, then stretched to the tightest limit.
  const intervals = Math.max(MIN_INTERVALS, Math.ceil(metres / METRES_PER_INTERVAL));
  const h = DERIVATIVE_STEP_M / metres;
  const points = Array.from({ length: intervals + 1 }, (_, i): TrajectoryPoint => {
    const u = i / intervals;
    const progress = u ** 3 * (10 - 15 * u + 6 * u * u);
    const rate = 30 * (u * (1 - u)) ** 2;
    const change = 60 * u * (1 - u) * (1 - 2 * u);
    const positions = (near = jointsAt(progress));
    if (rate === 0) return { timeS: u, positions, velocities: still, accelerations: still };
    const [before, after] = [jointsAt(progress - h), jointsAt(progress + h)];
    const slope = (j: number): number => (at(after, j) - at(before, j)) / (2 * h);
    const bend = (j: number): number =>
      (at(after, j) - 2 * at(positions, j) + at(before, j)) / h ** 2;
    return {
      timeS: u,
      positions,
      velocities: positions.map((_, j) => slope(j) * rate),
      accelerations: positions.map((_, j) => bend(j) * rate ** 2 + slope(j) * change),
    };
  });

  const { limits } = workcell.robot;
  const peak = (key: "velocities" | "accelerations"): number =>
    HEADROOM * Math.max(...points.map((point) => Math.max(...point[key].map(Math.abs))));
  const durationS = Math.max(
    (PEAK_PROGRESS_RATE * metres) / limits.toolSpeedMPerS,
    peak("velocities") / limits.jointSpeedRadPerS,
    Math.sqrt(peak("accelerations") / limits.jointAccelerationRadPerS2),
  );
  return points.map(({ timeS, positions, velocities, accelerations }) => ({
    timeS: timeS * durationS,
    positions,
    velocities: velocities.map((value) => value / durationS),
    accelerations: accelerations.map((value) => value / durationS ** 2),
  }));
}

/** Between these points the spline keeps within a millimetre of even turns. */
export function pathOf(trajectory: Trajectory): Joints[] {
  return trajectory.map(({ positions }) => positions);
}

export function endOf(trajectory: Trajectory): Joints {
  return at(trajectory, trajectory.length - 1).positions;
}

export function durationOf(trajectory: Trajectory): number {
  return at(trajectory, trajectory.length - 1).timeS;
}

/** The joints at a time, by the quintic spline that ros2_control uses between points. */
export function sample(trajectory: Trajectory, timeS: number): Joints {
  const next = trajectory.findIndex((point) => point.timeS > timeS);
  if (next <= 0) return at(trajectory, next < 0 ? trajectory.length - 1 : 0).positions;
  const [a, b] = [at(trajectory, next - 1), at(trajectory, next)];
  const span = b.timeS - a.timeS;
  const u = (timeS - a.timeS) / span;
  const share = (point: TrajectoryPoint, j: number, w: number, direction: number): number =>
    (1 - w) ** 3 *
    (at(point.positions, j) * (1 + 3 * w + 6 * w * w) +
      at(point.velocities, j) * direction * span * w * (1 + 3 * w) +
      (at(point.accelerations, j) * (span * w) ** 2) / 2);
  return a.positions.map((_, j) => share(a, j, u, 1) + share(b, j, 1 - u, -1));
}
