import { z } from "zod";
import { decimal, toggle } from "../../io/fields.ts";
import type { GripperSettings } from "../grippers/settings.ts";

const rosName = z
  .string({ error: "expected a ROS name" })
  .regex(/^[\w/]*$/, "expected letters, digits, _ and /");

export const rosSchema = z.strictObject({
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

interface RosRobot {
  readonly name: string;
  readonly driver: string;
  readonly ros?: RosSettings | undefined;
  readonly gripper?: GripperSettings | undefined;
}

/** What is wrong among a robot file's `driver`, `ros` and `gripper`, and the key to change. */
export function rosFlaw({
  driver,
  ros,
  gripper,
}: RosRobot): [key: string, message: string] | undefined {
  if (driver !== "ros2" && (ros ?? gripper))
    return [ros ? "ros" : "gripper", "applies only with driver: ros2"];
  if (ros?.simulatedGripper && gripper) return ["gripper", "clashes with ros.simulatedGripper"];
  if (driver === "ros2" && !ros) return ["driver", "ros2 needs a `ros` section"];
  if (ros && !ros.mockHardware && !ros.simulatedGripper && !gripper)
    return ["driver", "a real arm needs a `gripper` section"];
  return undefined;
}

export function rosNotices({ name, ros, gripper }: RosRobot): string[] {
  return ros && !gripper ? [`the gripper of ${name} is simulated, so no real object is moved`] : [];
}
