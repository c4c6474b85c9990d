import type { z } from "zod";
import { decimal, toggle } from "../io/fields.ts";
import { setting } from "../io/flag-help.ts";

export const REAL_ARM_SPEED = 0.25;

/** Of every task that can run on a robot. The task adds `robot`, with its own default. */
export const motionSettings = {
  realTime: setting(toggle().default(false), {
    text: "make simulated motions take their real time",
  }),
  speed: setting(decimal(0.01, 1).optional(), {
    value: "share",
    text: `the share of the robot file's speeds at which the arm moves (default: ${REAL_ARM_SPEED} for a real arm, else 1)`,
  }),
  dryRun: setting(toggle().default(false), {
    text: "plan and print every motion, and move nothing",
  }),
  recordJoints: setting(toggle().default(false), {
    text: "write joints.jsonl on the ideal simulator too, as other rigs always do",
  }),
  thinkAhead: setting(toggle().default(true), {
    text: "wait for each motion to end before deciding",
  }),
};

export type MotionSettings = z.output<z.ZodObject<typeof motionSettings>>;

/** Of `robot` in `run.json`. A `ros` section says as much, so such a robot has no `physical`. */
export interface StoredRobot {
  readonly ros?: object | undefined;
  readonly physical?: true | undefined;
}

export function wasPhysical(robot: StoredRobot | null | undefined): boolean {
  return robot?.physical ?? robot?.ros !== undefined;
}

/** Whether motion takes real time. */
export function isTimed(
  { realTime, dryRun }: MotionSettings,
  robot: StoredRobot | null | undefined,
): boolean {
  return realTime || (wasPhysical(robot) && !dryRun);
}
