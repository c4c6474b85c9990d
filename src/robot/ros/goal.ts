import { Fault } from "../../core/errors.ts";
import type { Trajectory } from "../rig.ts";

/** UR's defaults are 0.2 and 0.1 rad with no deadline, which at arm's length is 5 cm. */
const PATH_TOLERANCE_RAD = 0.03;
export const GOAL_TOLERANCE_RAD = 0.001;
export const GOAL_TIME_TOLERANCE_S = 1;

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
export function goalOf(trajectory: Trajectory, jointNames: readonly string[]): object {
  const points = trajectory.slice(1);
  const flaw = flawOf(points, jointNames.length);
  if (flaw) throw new Fault(`a trajectory was not sent, because ${flaw}`);
  const tolerances = (position: number): object[] =>
    jointNames.map((name) => ({ name, position, velocity: 0, acceleration: 0 }));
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
    path_tolerance: tolerances(PATH_TOLERANCE_RAD),
    goal_tolerance: tolerances(GOAL_TOLERANCE_RAD),
    goal_time_tolerance: durationMessage(GOAL_TIME_TOLERANCE_S),
  };
}
