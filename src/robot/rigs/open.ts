import type { Rig, RigDriver, RigRequest } from "../rig.ts";
import type { Workcell } from "../workcell.ts";
import { openIdealRig } from "./ideal.ts";
import { POSES_FILE } from "./mujoco/settings.ts";

const ROS_RIG: RigDriver = {
  open: async (request) => (await import("../ros/open.ts")).openRosRig(request),
};

export const BUILT_IN_RIGS: Readonly<Record<string, RigDriver>> = {
  sim: { isSimulated: true, open: openIdealRig },
  mujoco: {
    isSimulated: true,
    logs: [POSES_FILE],
    open: async (request) => (await import("./mujoco/rig.ts")).openMujocoRig(request),
  },
  ros2: ROS_RIG,
  rosbridge: ROS_RIG,
};

export function requestFor(workcell: Workcell, realTime: boolean): RigRequest {
  const { robot, kinematics, tableInBase, homeRad } = workcell;
  return { robot, kinematics, tableInBase, startRad: robot.startRad ?? homeRad, realTime };
}

/** The ideal simulator, whatever the robot file's driver. It asks nobody. */
export function simulatedRig(workcell: Workcell, realTime: boolean): Rig {
  return { ...openIdealRig(requestFor(workcell, realTime)), confirm: async () => {} };
}
