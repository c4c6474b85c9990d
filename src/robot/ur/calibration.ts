/** One arm's own geometry, as `ur_calibration` exports it. Nominal values can miss by centimetres. */
import { z } from "zod";
import { inputErrorAt } from "../../core/errors.ts";
import { readDocument } from "../../io/document.ts";
import { decimal, knownKeys, parseFields } from "../../io/fields.ts";
import { type Format, readAs } from "../../io/kinds.ts";
import { poseFrom, separation } from "../geometry.ts";
import { flangeOf } from "../kinematics.ts";
import { type JointOrigins, urKinematics } from "./kinematics.ts";
import { UR_MODELS, type UrModel } from "./models.ts";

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

const CALIBRATION_FILE: Format = {
  expected: "the YAML that ur_calibration writes, with a `kinematics` section",
  kinds: ["a UR calibration file"],
};

/** Further than this from nominal, the file is no model's. */
const MAX_DEVIATION_M = 0.03;
const PROBES = [
  [0, 0, 0, 0, 0, 0],
  [1, -1, 1, -1, 1, -1],
];

function deviationM(model: UrModel, origins: JointOrigins): number {
  const [nominal, calibrated] = [urKinematics(model), urKinematics(model, origins)];
  return Math.max(
    ...PROBES.map((joints) =>
      separation(flangeOf(nominal, joints).position, flangeOf(calibrated, joints).position),
    ),
  );
}

export function readCalibration(file: string, model: UrModel): JointOrigins {
  const { kinematics } = readAs(file, CALIBRATION_FILE, () => {
    const document = readDocument(file, (path) => knownKeys(schema, path));
    return parseFields(schema, document.data, document);
  });
  const origins = Object.values(kinematics).map(({ x, y, z, roll, pitch, yaw }) =>
    poseFrom([x, y, z], roll, pitch, yaw),
  );
  const missM = deviationM(model, origins);
  const models = Object.values(UR_MODELS);
  const bestM = Math.min(MAX_DEVIATION_M, ...models.map((other) => deviationM(other, origins)));
  if (missM <= bestM) return origins;
  const owners = models
    .filter((other) => deviationM(other, origins) <= bestM)
    .map(({ label }) => label);
  const whose =
    owners.length > 0 ? `it is the calibration of a ${owners.join(" or ")}` : "it fits no UR model";
  throw inputErrorAt(
    { file },
    `puts the flange ${(missM * 1000).toFixed(0)} mm from a ${model.label}'s; ${whose}`,
  );
}
