import { z } from "zod";
import { decimal, toggle } from "../../io/fields.ts";
import { type GripperSettings, gripperFlaw } from "../grippers/settings.ts";
import { rosName } from "./name.ts";

/** It stands for the driver's controller that follows the speed slider, whatever the ROS release. */
export const DEFAULT_ACTION = "scaled_joint_trajectory_controller/follow_joint_trajectory";

const URL_ERROR = "expected rosbridge's address, like ws://192.168.1.20:9090";
const bridgeUrl = z
  .string({ error: URL_ERROR })
  .trim()
  .refine((text) => /^wss?:\/\/[^\s#]+$/i.test(text) && URL.canParse(text), URL_ERROR)
  .refine(
    (text) => !text.includes("@"),
    "must hold no user or password: it is copied into run folders",
  );

export const rosSchema = z.strictObject({
  url: bridgeUrl.optional(),
  action: rosName.default(DEFAULT_ACTION),
  namespace: rosName.default(""),
  tfPrefix: z.string().default(""),
  mockHardware: toggle().default(false),
  simulatedGripper: toggle().default(false),
  stepTopic: rosName.default("soda/steps"),
  jointStateMaxAgeS: decimal(0.02, 2).default(0.25),
  servoLagS: decimal(0, 0.5).optional(),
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
  if (driver !== "ros2" && driver !== "rosbridge")
    return (
      (ros ?? gripper) && [ros ? "ros" : "gripper", "applies only with driver: ros2 or rosbridge"]
    );
  if (driver === "rosbridge" && !ros?.url)
    return ["driver", "rosbridge needs ros.url, like ws://192.168.1.20:9090"];
  if (!ros) return ["driver", "ros2 needs a `ros` section"];
  if (driver === "ros2" && ros.url) return ["ros.url", "applies only with driver: rosbridge"];
  if (!gripper)
    return ros.mockHardware || ros.simulatedGripper
      ? undefined
      : ["driver", "a real arm needs a `gripper` section"];
  const flaw = ros.simulatedGripper ? "clashes with ros.simulatedGripper" : gripperFlaw(gripper);
  return flaw === undefined ? undefined : ["gripper", flaw];
}

export function rosNotices({ name, ros, gripper }: RosRobot): string[] {
  return ros && !gripper ? [`the gripper of ${name} is simulated, so no real object is moved`] : [];
}
