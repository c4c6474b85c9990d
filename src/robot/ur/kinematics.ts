/**
 * Universal Robots' arms, from `base` (the pendant's frame) to `tool0` (the flange face). The inverse
 * is closed form: joints 2 to 4 are parallel, which fixes joints 1, 5 and 6 and leaves a planar
 * two-link problem.
 */
import { at } from "../../core/errors.ts";
import {
  add,
  compose,
  dot,
  IDENTITY,
  invert,
  type Pose,
  poseFrom,
  scale,
  separation,
  turnedAboutZ,
  type Vec3,
} from "../geometry.ts";
import type { Joints, Kinematics } from "../kinematics.ts";
import type { UrModel } from "./models.ts";

const { PI, sin, cos, asin, acos, atan2, hypot, abs } = Math;

export const JOINT_NAMES = [
  "shoulder_pan_joint",
  "shoulder_lift_joint",
  "elbow_joint",
  "wrist_1_joint",
  "wrist_2_joint",
  "wrist_3_joint",
] as const;

/** Each joint ranges from minus to plus this. Past half a turn, the elbow meets the shoulder. */
const LIMITS_RAD = [2 * PI, 2 * PI, PI, 2 * PI, 2 * PI, 2 * PI];

/** Nearer than this to a straight elbow or wrist is near a singularity. */
const MIN_BEND_RAD = 0.15;
const CONVERGED = 1e-12;
const MAX_ROUNDS = 30;

/** Each joint's origin in the link before it, as UR's URDF has them. */
export type JointOrigins = readonly Pose[];

export function nominalOrigins({ lengthsM: [d1, a2, a3, d4, d5, d6] }: UrModel): JointOrigins {
  return [
    poseFrom([0, 0, d1], 0, 0, 0),
    poseFrom([0, 0, 0], PI / 2, 0, 0),
    poseFrom([a2, 0, 0], 0, 0, 0),
    poseFrom([a3, 0, d4], 0, 0, 0),
    poseFrom([0, -d5, 0], PI / 2, 0, 0),
    poseFrom([0, d6, 0], -PI / 2, 0, 0),
  ];
}

function framesOf(origins: JointOrigins, joints: Joints): Pose[] {
  let frame = IDENTITY;
  return origins.map((origin, i) => (frame = turnedAboutZ(compose(frame, origin), at(joints, i))));
}

/** Of the eight ways to reach a pose, it takes `near`'s: changing passes through a singularity. */
function solveNominal({ lengthsM }: UrModel, flange: Pose, near: Joints): Joints | undefined {
  const [d1, a2, a3, d4, d5, d6] = lengthsM;
  const [, lift = 0, bend = 0, pitch = 0, roll = 0] = near;
  const sign = (value: number): number => (value < 0 ? -1 : 1);
  const isBehind = a2 * cos(lift) + a3 * cos(lift + bend) + d5 * sin(lift + bend + pitch) <= 0;
  const [elbow, wrist] = [sign(sin(bend)), sign(sin(roll))];

  const centre = add(flange.position, flange.z, -d6);
  const offset = asin(d4 / hypot(centre[0], centre[1]));
  const q1 = atan2(centre[1], centre[0]) + (isBehind ? PI - offset : offset);
  const outward: Vec3 = [cos(q1), sin(q1), 0];
  const axis: Vec3 = [sin(q1), -cos(q1), 0];

  const q5 = wrist * acos(dot(flange.z, axis));
  const q6 = atan2(-wrist * dot(flange.y, axis), wrist * dot(flange.x, axis));
  const wristAxis = add(scale(flange.x, -sin(q6)), flange.y, -cos(q6));
  const q234 = atan2(dot(wristAxis, outward), -wristAxis[2]);

  const forearmEnd = add(centre, wristAxis, -d5);
  const [reach, height] = [dot(forearmEnd, outward), forearmEnd[2] - d1];
  const q3 = elbow * acos((reach ** 2 + height ** 2 - a2 ** 2 - a3 ** 2) / (2 * a2 * a3));
  const q2 = atan2(height, reach) - atan2(a3 * sin(q3), a2 + a3 * cos(q3));

  const joints = [q1, q2, q3, q234 - q2 - q3, q5, q6].map(
    (angle, i) => angle + 2 * PI * Math.round((at(near, i) - angle) / (2 * PI)),
  );
  // Out of reach, an inverse sine or cosine above is NaN, which fails this too.
  return joints.every((angle, i) => abs(angle) <= at(LIMITS_RAD, i)) ? joints : undefined;
}

/** `calibrated` are one arm's own joint origins. */
export function urKinematics(model: UrModel, calibrated?: JointOrigins): Kinematics {
  const nominal = nominalOrigins(model);
  const origins = calibrated ?? nominal;

  /** The closed form, aimed off by the gap between nominal and true until that gap stops changing. */
  const solveCalibrated = (flange: Pose, near: Joints): Joints | undefined => {
    let aim = flange;
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const joints = solveNominal(model, aim, near);
      if (!joints) return undefined;
      const reached = at(framesOf(origins, joints), 5);
      const isThere = (key: keyof Pose): boolean =>
        separation(reached[key], flange[key]) < CONVERGED;
      if (isThere("position") && isThere("x") && isThere("z")) return joints;
      aim = compose(flange, compose(invert(reached), at(framesOf(nominal, joints), 5)));
    }
    return undefined;
  };

  return {
    joints: JOINT_NAMES.map((name, i) => ({
      name,
      minRad: -at(LIMITS_RAD, i),
      maxRad: at(LIMITS_RAD, i),
      maxRadPerS: (at(model.speedsDegPerS, i) * PI) / 180,
    })),
    links: model.links,
    framesOf: (joints) => framesOf(origins, joints),
    solve: calibrated ? solveCalibrated : (flange, near) => solveNominal(model, flange, near),
    isNearSingular: (joints) => [2, 4].some((i) => abs(sin(at(joints, i))) < sin(MIN_BEND_RAD)),
  };
}
