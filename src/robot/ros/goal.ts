import { at, Fault } from "../../core/errors.ts";
import type { Trajectory } from "../rig.ts";
import type { GoalEnd } from "./link.ts";

/** The driver's `servoj` looks 30 ms ahead, and Universal_Robots_Client_Library#86 measured this. */
const SERVO_LAG_S = 0.034;
const LAG_MARGIN = 2;
const PATH_TOLERANCE_AT_REST_RAD = 0.01;
/** UR's default is 0.1 rad with no deadline, which at arm's length is 5 cm. */
export const GOAL_TOLERANCE_RAD = 0.001;
export const GOAL_TIME_TOLERANCE_S = 1;

const RESULT_CODES = [
  "SUCCESSFUL",
  "INVALID_GOAL",
  "INVALID_JOINTS",
  "OLD_HEADER_TIMESTAMP",
  "PATH_TOLERANCE_VIOLATED",
  "GOAL_TOLERANCE_VIOLATED",
];

export interface TrajectoryResult {
  readonly error_code: number;
  readonly error_string: string;
}

/** rclnodejs would cut a fractional `sec` without a word. */
function durationMessage(seconds: number): { sec: number; nanosec: number } {
  const nanoseconds = Math.round(seconds * 1e9);
  return { sec: Math.floor(nanoseconds / 1e9), nanosec: nanoseconds % 1e9 };
}

/** rclnodejs sends NaN as it is, and the controller refuses a bad goal without saying why. */
function flawOf(points: Trajectory, joints: number): string | undefined {
  const last = points.at(-1);
  if (!last) return "it has no points";
  for (const [i, { timeS, positions, velocities, accelerations }] of points.entries()) {
    const isSound = (values: readonly number[]): boolean =>
      values.length === joints && Array.from(values).every(Number.isFinite);
    if (![positions, velocities, accelerations].every(isSound))
      return `point ${i} does not have ${joints} finite values`;
    if (!(Number.isFinite(timeS) && timeS > (points[i - 1]?.timeS ?? 0) + 1e-9))
      return `time does not rise at point ${i}`;
  }
  return last.velocities.some((speed) => speed !== 0) ? "it does not end at rest" : undefined;
}

/** A `FollowJointTrajectory` goal. Its zero stamp means "now"; the controller supplies the start. */
export function goalOf(
  trajectory: Trajectory,
  jointNames: readonly string[],
  servoLagS = SERVO_LAG_S,
): object {
  const points = trajectory.slice(1);
  const flaw = flawOf(points, jointNames.length);
  if (flaw) throw new Fault(`a trajectory was not sent, because ${flaw}`);
  const tolerances = (radOf: (joint: number) => number): object[] =>
    jointNames.map((name, j) => ({ name, position: radOf(j), velocity: 0, acceleration: 0 }));
  // A healthy joint trails its command by its speed times the servo's lag.
  const trailRad = (joint: number): number =>
    servoLagS * Math.max(...points.map(({ velocities }) => Math.abs(at(velocities, joint))));
  return {
    trajectory: {
      header: { stamp: { sec: 0, nanosec: 0 }, frame_id: "" },
      joint_names: jointNames,
      points: points.map(({ timeS, ...joints }) => ({
        ...joints,
        effort: [],
        time_from_start: durationMessage(timeS),
      })),
    },
    path_tolerance: tolerances((j) => PATH_TOLERANCE_AT_REST_RAD + LAG_MARGIN * trailRad(j)),
    goal_tolerance: tolerances(() => GOAL_TOLERANCE_RAD),
    goal_time_tolerance: durationMessage(GOAL_TIME_TOLERANCE_S),
  };
}

/** Undefined for a motion that succeeded. */
export function failureOf(end: GoalEnd<TrajectoryResult>): string | undefined {
  if (end.status === "cancelled") return "the motion was cancelled";
  if (end.status === "refused")
    return `the controller did not take the goal (${end.cause}); is it active, with External Control running?`;
  const { error_code: code, error_string: text } = end.result;
  if (end.status === "succeeded" && code === 0) return undefined;
  const name = RESULT_CODES[-code] ?? code;
  const advice =
    name === "PATH_TOLERANCE_VIOLATED"
      ? "; if nothing held the arm back, lower --speed or raise ros.servoLagS"
      : "";
  return `the motion failed with ${name} ${text}`.trim() + advice;
}
