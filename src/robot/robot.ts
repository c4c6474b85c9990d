/** The keys of a robot file that hold whatever stands on the table. A task adds the rest. */
import { z } from "zod";
import { decimal, toggle } from "../io/fields.ts";
import { gripperSchema } from "./grippers/settings.ts";
import { physicsSchema } from "./rigs/mujoco/settings.ts";
import { rosSchema } from "./ros/settings.ts";

const metres = decimal(-2, 2);
const MAX_JOINTS = 12;
const angles = z
  .array(decimal(-6.2832, 6.2832), { error: "expected a list of joint angles" })
  .max(MAX_JOINTS);
const name = z.string({ error: "expected a name" }).trim().min(1, "expected a name");

export const pointM = z.tuple([metres, metres, metres], { error: "expected [x, y, z] in metres" });
export const sizeM = decimal(0.001, 1);

/** Where a table's rows and columns lie. */
export const latticeFields = {
  originM: pointM,
  rowStepM: pointM,
  colStepM: pointM,
  taught: toggle().default(false),
};

export const robotFields = {
  name: z.string().min(1),
  arm: name,
  driver: name,
  calibration: z.string().nullish(),
  ros: rosSchema.optional(),
  gripper: gripperSchema.optional(),
  physics: physicsSchema.optional(),
  options: z.record(z.string(), z.json(), { error: "expected `key: value` lines" }).optional(),
  homeRad: angles,
  startRad: angles.optional(),
  tool: z.strictObject({
    lengthM: sizeM,
    fingerLengthM: sizeM,
    openWidthM: sizeM,
    fingerThicknessM: sizeM.optional(),
    bodyWidthM: sizeM.optional(),
    bodyThicknessM: sizeM.optional(),
  }),
  limits: z.strictObject({
    toolSpeedMPerS: decimal(0.001, 1),
    jointSpeedRadPerS: decimal(0.01, Math.PI),
    jointAccelerationRadPerS2: decimal(0.01, 40),
    gripperS: decimal(0, 10),
  }),
};

export type Robot = z.output<z.ZodObject<typeof robotFields>>;

/** The limits under which motions take `1 / share` times as long. */
export function limitsAt(limits: Robot["limits"], share: number): Robot["limits"] {
  return {
    ...limits,
    toolSpeedMPerS: limits.toolSpeedMPerS * share,
    jointSpeedRadPerS: limits.jointSpeedRadPerS * share,
    jointAccelerationRadPerS2: limits.jointAccelerationRadPerS2 * share ** 2,
  };
}

/** A rule that a robot file breaks, and the key to change. */
export interface Flaw {
  readonly key: string;
  readonly message: string;
}
