import { z } from "zod";
import { decimal, oneOf, toggle, whole } from "../io/fields.ts";
import { MAX_SIDE } from "../tasks/maze/rules/grid.ts";
import { JOINT_SPEED_LIMIT_RAD_PER_S } from "./kinematics.ts";

const metres = decimal(-2, 2);
const point = z.tuple([metres, metres, metres], { error: "expected [x, y, z] in metres" });
const size = decimal(0.001, 1);

const rosName = z
  .string({ error: "expected a ROS name" })
  .regex(/^[\w/]*$/, "expected letters, digits, _ and /");

const rosSchema = z.strictObject({
  action: rosName.default("scaled_joint_trajectory_controller/follow_joint_trajectory"),
  namespace: rosName.default(""),
  tfPrefix: z.string().default(""),
  mockHardware: toggle().default(false),
  simulatedGripper: toggle().default(false),
  stepTopic: rosName.default("soda/steps"),
  jointStateMaxAgeS: decimal(0.02, 2).default(0.25),
  maxPauseS: decimal(0.1, 600).default(5),
  connectTimeoutS: decimal(0.1, 600).default(20),
});

export type RosSettings = z.output<typeof rosSchema>;

const byte = whole(0, 255);

const gripperSchema = z.strictObject({
  port: z.string().min(1),
  openPosition: whole(0, 220),
  speed: byte.default(64),
  force: byte.default(32),
  timeoutS: decimal(0.1, 60).default(10),
});

const robotFields = z.strictObject({
  name: z.string().min(1),
  arm: oneOf(["ur5e"]),
  driver: oneOf(["sim", "ros2"]),
  calibration: z.string().nullish(),
  ros: rosSchema.optional(),
  gripper: gripperSchema.optional(),
  homeRad: z.array(decimal(-2 * Math.PI, 2 * Math.PI)).length(6, "expected six joint angles"),
  grid: z.strictObject({
    rows: whole(1, MAX_SIDE),
    cols: whole(1, MAX_SIDE),
    originM: point,
    rowStepM: point,
    colStepM: point,
    taught: toggle().default(false),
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

export const robotSchema = robotFields.superRefine(({ driver, ros, gripper }, context) => {
  const refuse = (key: string, message: string): void =>
    context.addIssue({ code: "custom", path: [key], message });
  if (driver === "sim" && (ros ?? gripper))
    refuse(ros ? "ros" : "gripper", "applies only with driver: ros2");
  if (ros?.simulatedGripper && gripper) refuse("gripper", "clashes with ros.simulatedGripper");
  if (driver === "ros2" && !ros) refuse("driver", "ros2 needs a `ros` section");
  if (ros && !ros.mockHardware && !ros.simulatedGripper && !gripper)
    refuse("driver", "a real arm needs a `gripper` section");
});

export type Robot = z.output<typeof robotSchema>;

/** A real arm whose table is still the example's, which must not be trusted. */
export function isUntaught({ ros, grid }: Robot): boolean {
  return ros !== undefined && !ros.mockHardware && !grid.taught;
}
