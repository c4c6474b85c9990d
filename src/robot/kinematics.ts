/**
 * UR5e kinematics from `base` (the pendant's frame) to `tool0` (the flange face), by Universal
 * Robots' nominal Denavit-Hartenberg values. The inverse is closed form: joints 2 to 4 are
 * parallel, which fixes joints 1, 5 and 6 and leaves a planar two-link problem.
 */
import { at } from "../core/errors.ts";
import { add, dot, IDENTITY, type Pose, scale, type Vec3 } from "./geometry.ts";

/** Six values in radians, in the order of `JOINT_NAMES`. */
export type Joints = readonly number[];

export const JOINT_NAMES = [
  "shoulder_pan_joint",
  "shoulder_lift_joint",
  "elbow_joint",
  "wrist_1_joint",
  "wrist_2_joint",
  "wrist_3_joint",
] as const;

const { PI, sin, cos, asin, acos, atan2, hypot, abs } = Math;

/** Each joint ranges from minus to plus this. */
export const JOINT_LIMITS_RAD: Joints = [2 * PI, 2 * PI, PI, 2 * PI, 2 * PI, 2 * PI];
export const JOINT_SPEED_LIMIT_RAD_PER_S = PI;

const [D1, A2, A3, D4, D5, D6] = [0.1625, -0.425, -0.3922, 0.1333, 0.0997, 0.0996];
const LINKS = [
  { a: 0, d: D1, alpha: PI / 2 },
  { a: A2, d: 0, alpha: 0 },
  { a: A3, d: 0, alpha: 0 },
  { a: 0, d: D4, alpha: PI / 2 },
  { a: 0, d: D5, alpha: -PI / 2 },
  { a: 0, d: D6, alpha: 0 },
];

export function largestGap(a: Joints, b: Joints): number {
  return Math.max(...a.map((angle, i) => abs(angle - at(b, i))));
}

/** The frame after the first `links` links: 2 is the elbow, 3 to 5 the wrist. */
export function flangePose(joints: Joints, links = LINKS.length): Pose {
  return LINKS.slice(0, links).reduce((frame, { a, d, alpha }, i): Pose => {
    const angle = at(joints, i);
    const x = add(scale(frame.x, cos(angle)), frame.y, sin(angle));
    const y = add(scale(frame.y, cos(angle)), frame.x, -sin(angle));
    return {
      x,
      y: add(scale(y, cos(alpha)), frame.z, sin(alpha)),
      z: add(scale(frame.z, cos(alpha)), y, -sin(alpha)),
      position: add(add(frame.position, frame.z, d), x, a),
    };
  }, IDENTITY);
}

/** One of the eight ways to reach a pose. Changing it means passing through a singularity. */
export interface Configuration {
  readonly shoulder: 1 | -1;
  readonly elbow: 1 | -1;
  readonly wrist: 1 | -1;
}

export function configurationOf(joints: Joints): Configuration {
  const sign = (value: number): 1 | -1 => (value < 0 ? -1 : 1);
  const { position, z } = flangePose(joints);
  const pan = at(joints, 0);
  return {
    shoulder: sign(-dot(add(position, z, -D6), [cos(pan), sin(pan), 0])),
    elbow: sign(sin(at(joints, 2))),
    wrist: sign(sin(at(joints, 4))),
  };
}

/** The joints that give `flange`, each within half a turn of `near`; undefined out of reach. */
export function solveJoints(
  flange: Pose,
  { shoulder, elbow, wrist }: Configuration,
  near: Joints,
): Joints | undefined {
  const centre = add(flange.position, flange.z, -D6);
  const offset = asin(D4 / hypot(centre[0], centre[1]));
  const q1 = atan2(centre[1], centre[0]) + (shoulder === 1 ? PI - offset : offset);
  const outward: Vec3 = [cos(q1), sin(q1), 0];
  const axis: Vec3 = [sin(q1), -cos(q1), 0];

  const q5 = wrist * acos(dot(flange.z, axis));
  const q6 = atan2(-wrist * dot(flange.y, axis), wrist * dot(flange.x, axis));
  const wristAxis = add(scale(flange.x, -sin(q6)), flange.y, -cos(q6));
  const q234 = atan2(dot(wristAxis, outward), -wristAxis[2]);

  const forearmEnd = add(centre, wristAxis, -D5);
  const [reach, height] = [dot(forearmEnd, outward), forearmEnd[2] - D1];
  const q3 = elbow * acos((reach ** 2 + height ** 2 - A2 ** 2 - A3 ** 2) / (2 * A2 * A3));
  const q2 = atan2(height, reach) - atan2(A3 * sin(q3), A2 + A3 * cos(q3));

  const joints = [q1, q2, q3, q234 - q2 - q3, q5, q6].map(
    (angle, i) => angle + 2 * PI * Math.round((at(near, i) - angle) / (2 * PI)),
  );
  // Out of reach, an inverse sine or cosine above is NaN, which fails this too.
  return joints.every((angle, i) => abs(angle) <= at(JOINT_LIMITS_RAD, i)) ? joints : undefined;
}
