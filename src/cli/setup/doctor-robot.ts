/** `soda doctor`'s checks of a robot. */
import type { RosGraph } from "../../robot/grippers/gripper-command.ts";
import { openGripper } from "../../robot/grippers/open.ts";
import type { GripperSettings } from "../../robot/grippers/settings.ts";
import type { Robot } from "../../robot/robot.ts";
import { readWorkcell } from "../../robot/robot-file.ts";
import { openLink } from "../../robot/ros/connect.ts";
import { RosArm } from "../../robot/ros/ros-arm.ts";
import { isUntaught } from "../../robot/setup.ts";
import type { Registry } from "../../runs/plugins/registry.ts";
import { examine, type Finding, skipped } from "./finding.ts";
import { furnishingFor } from "./furnishing.ts";
import type { DoctorSettings } from "./settings.ts";

const NO_ARM = "no real arm is in use; pass --robot";
const GRIPPER_FIXES = {
  port: "check gripper.port, the cable and the 24 V supply, and that you are in the dialout group; for /tmp/ttyUR, start the driver with use_tool_communication:=true tool_voltage:=24",
  toolPort:
    "install the RS485 URCap in place of Robotiq's, set the tool's output to 24 V, and let the robot accept connections on port 54321",
  urcap:
    "install Robotiq's URCap in place of the RS485 one, see that the pendant finds the gripper, and let the robot accept connections on port 63352",
  action: "start the gripper's driver, and check gripper.action and gripper.joint",
} as const;

async function tryController({ link, ros }: RosGraph): Promise<string> {
  const arm = await RosArm.find(link, ros);
  const problem = await arm.readiness();
  if (problem !== undefined) throw new Error(problem);
  const { action, listed } = arm.controller;
  if (!listed)
    return `${action} is served, but no controller manager says whether its controller is active`;
  return listed.followsSlider
    ? `${action} is active, at ${(arm.state.speedScaling * 100).toFixed(0)}% speed`
    : `${action} is active, but does not follow the speed slider`;
}

async function tryGripper(
  settings: GripperSettings,
  graph: RosGraph | undefined,
  shouldReset: boolean,
): Promise<string> {
  const gripper = await openGripper(settings, graph);
  try {
    if (shouldReset && !gripper.reset) throw new Error("only its own ROS driver can reset it");
    if (shouldReset) await gripper.reset?.();
    const problem = gripper.problem();
    if (problem !== undefined) throw new Error(problem);
    return `a gripper answers on ${gripper.place}${shouldReset ? ", and has been reset" : ""}`;
  } finally {
    await gripper.close();
  }
}

function examineGripper(
  settings: GripperSettings | undefined,
  graph: RosGraph | undefined,
  shouldReset: boolean,
): Finding | Promise<Finding> {
  if (!settings) return skipped("serial port", "the gripper is simulated");
  const way = (["toolPort", "urcap", "action"] as const).find((key) => settings[key]) ?? "port";
  if (way === "action" && !graph) return skipped("gripper", "it needs ROS");
  return examine(way === "port" ? "serial port" : "gripper", GRIPPER_FIXES[way], () =>
    tryGripper(settings, graph, shouldReset),
  );
}

export async function* examineRobot(
  settings: DoctorSettings,
  registry: Registry,
): AsyncGenerator<Finding> {
  let robot: Robot | undefined;
  yield examine("robot file", "correct the file, or write one with `soda calibrate`", async () => {
    const workcell = readWorkcell(
      settings.robot,
      await furnishingFor(settings.robot, registry),
      registry.rigs,
    );
    robot = workcell.robot;
    if (isUntaught(workcell, registry.rigs)) throw new Error("its table has not been taught");
    return `${robot.name}: every cell of its ${workcell.table.rows}x${workcell.table.cols} table can be worked`;
  });
  const { ros, gripper } = robot ?? {};
  const fix = ros?.url
    ? "start rosbridge_server beside UR's driver, and check ros.url"
    : "follow the first section of docs/real-arm.md";
  let opened: RosGraph | undefined;
  const reached = !ros
    ? skipped("ROS", NO_ARM)
    : await examine(
        "ROS",
        fix,
        async () => (opened = { ros, link: await openLink(ros) }).link.about,
      );
  const graph = opened as RosGraph | undefined;
  try {
    yield reached;
    yield graph
      ? examine("controller", "start UR's driver, then External Control on the pendant", () =>
          tryController(graph),
        )
      : skipped("controller", ros ? "it needs ROS" : NO_ARM);
    yield examineGripper(gripper, graph, settings.resetGripper);
  } finally {
    graph?.link.close();
  }
}
