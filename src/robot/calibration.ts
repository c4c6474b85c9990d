/** One arm's own geometry, as `ur_calibration` exports it. Nominal values can miss by centimetres. */
import { z } from "zod";
import { at, inputErrorAt } from "../core/errors.ts";
import { readDocument } from "../io/document.ts";
import { decimal, knownKeys, parseFields } from "../io/fields.ts";
import { compose, IDENTITY, invert, type Pose, poseFrom, separation } from "./geometry.ts";
import { type Configuration, flangePose, type Joints, solveJoints } from "./kinematics.ts";

/** Each joint's origin in the link before it. */
export type Calibration = readonly Pose[];

const [metres, radians] = [decimal(-2, 2), decimal(-7, 7)];
const origin = z.object({
  x: metres,
  y: metres,
  z: metres,
  roll: radians,
  pitch: radians,
  yaw: radians,
});
const links = z.object({
  shoulder: origin,
  upper_arm: origin,
  forearm: origin,
  wrist_1: origin,
  wrist_2: origin,
  wrist_3: origin,
});
const schema = z.object({ kinematics: links });

/** Further than this from nominal, the file is another model's. */
const MAX_DEVIATION_M = 0.03;
const CONVERGED = 1e-12;
const MAX_ROUNDS = 30;

export function calibratedFlange(calibration: Calibration, joints: Joints): Pose {
  return calibration.reduce(
    (frame, origin, i) => compose(compose(frame, origin), poseFrom([0, 0, 0], 0, 0, at(joints, i))),
    IDENTITY,
  );
}

/** The closed form, aimed off by the gap between nominal and true until that gap stops changing. */
export function calibratedJoints(
  calibration: Calibration,
  flange: Pose,
  configuration: Configuration,
  near: Joints,
): Joints | undefined {
  let aim = flange;
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const joints = solveJoints(aim, configuration, near);
    if (!joints) return undefined;
    const reached = calibratedFlange(calibration, joints);
    if (
      (["position", "x", "z"] as const).every(
        (key) => separation(reached[key], flange[key]) < CONVERGED,
      )
    )
      return joints;
    aim = compose(flange, compose(invert(reached), flangePose(joints)));
  }
  return undefined;
}

export function readCalibration(file: string): Calibration {
  const document = readDocument(file, (path) => knownKeys(schema, path));
  const { kinematics } = parseFields(schema, document.data, document);
  const calibration = Object.values(kinematics).map(({ x, y, z, roll, pitch, yaw }) =>
    poseFrom([x, y, z], roll, pitch, yaw),
  );
  for (const joints of [
    [0, 0, 0, 0, 0, 0],
    [1, -1, 1, -1, 1, -1],
  ]) {
    const missM = separation(
      calibratedFlange(calibration, joints).position,
      flangePose(joints).position,
    );
    if (missM > MAX_DEVIATION_M) {
      throw inputErrorAt(
        { file },
        `puts the flange ${(missM * 1000).toFixed(0)} mm from a UR5e's; is it another model's calibration?`,
      );
    }
  }
  return calibration;
}
