import { z } from "zod";
import { decimal, oneOf, whole } from "../../files/fields.ts";
import { MAX_SIDE } from "../../worlds/maze/grid.ts";
import { JOINT_SPEED_LIMIT_RAD_PER_S } from "./kinematics.ts";

const metres = decimal(-2, 2);
const point = z.tuple([metres, metres, metres], { error: "expected [x, y, z] in metres" });
const size = decimal(0.001, 1);

export const robotSchema = z.strictObject({
  name: z.string().min(1),
  arm: oneOf(["ur5e"]),
  driver: oneOf(["sim"]),
  homeRad: z.array(decimal(-2 * Math.PI, 2 * Math.PI)).length(6, "expected six joint angles"),
  grid: z.strictObject({
    rows: whole(1, MAX_SIDE),
    cols: whole(1, MAX_SIDE),
    originM: point,
    rowStepM: point,
    colStepM: point,
  }),
  tool: z.strictObject({ lengthM: size, fingerLengthM: size, openWidthM: size }),
  object: z.strictObject({ widthM: size, heightM: size }),
  obstacle: z.strictObject({ widthM: size, heightM: size }),
  heights: z.strictObject({ graspM: size, carryM: size, travelM: size }),
  limits: z.strictObject({
    toolSpeedMPerS: decimal(0.001, 1),
    jointSpeedRadPerS: decimal(0.01, JOINT_SPEED_LIMIT_RAD_PER_S),
    jointAccelerationRadPerS2: decimal(0.01, 40),
    gripperS: decimal(0, 10),
  }),
});

export type Robot = z.output<typeof robotSchema>;
