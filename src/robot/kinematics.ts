/** What planning and collision checks need to know of an arm. `ur/` gives it for Universal Robots'. */
import { at } from "../core/errors.ts";
import type { Pose, Vec3 } from "./geometry.ts";

/** An angle in radians for each joint, from the base to the flange. */
export type Joints = readonly number[];

/** Every joint turns about the z axis of the link that it moves. */
export interface Joint {
  readonly name: string;
  readonly minRad: number;
  readonly maxRad: number;
  readonly maxRadPerS?: number;
}

/** By the centres of its two flat ends, in its link's frame. */
export interface Cylinder {
  readonly fromM: Vec3;
  readonly toM: Vec3;
  readonly radiusM: number;
}

export interface Link {
  /** What a message calls it, such as "forearm". */
  readonly name: string;
  /** Together they hold the whole link. */
  readonly cylinders: readonly Cylinder[];
  /** Earlier links, by index, that it cannot touch. The one that it is joined to needs no mention. */
  readonly clearOf?: readonly number[];
}

export interface Kinematics {
  readonly joints: readonly Joint[];
  /** The fixed base, then the link that each joint moves. */
  readonly links: readonly Link[];
  /** The frame of each link that a joint moves, in the base's. The last is the flange's, z outward. */
  framesOf(joints: Joints): Pose[];
  /** The joints that put the flange there, in the same posture as `near` and nearest to it. */
  solve(flange: Pose, near: Joints): Joints | undefined;
  /** Whether small motions of the tool would need fast joints here. */
  isNearSingular?(joints: Joints): boolean;
}

export function flangeOf(kinematics: Kinematics, joints: Joints): Pose {
  return at(kinematics.framesOf(joints), kinematics.joints.length - 1);
}

export function largestGap(a: Joints, b: Joints): number {
  return a.reduce((gap, angle, i) => Math.max(gap, Math.abs(angle - at(b, i))), 0);
}
