import { Fault, InputError } from "../../core/errors.ts";
import type { Site } from "../../core/surroundings.ts";
import type { Sink } from "../../runs/events.ts";
import { MqttPerception } from "../../tasks/maze/arm/perception.ts";
import { spellCell } from "../../tasks/maze/rules/grid.ts";
import type { MazeSettings } from "../../tasks/maze/settings.ts";
import type { Arm, Gripper, Rig } from "../rig.ts";
import type { RosSettings } from "../robot.ts";
import { durationOf } from "../trajectory.ts";
import type { Workcell } from "../workcell.ts";
import { SimulatedArm, SimulatedGripper } from "./ideal.ts";

export interface OpenRig extends Rig {
  readonly sink?: Sink;
  close(): Promise<void>;
}

export function simulatedRig(workcell: Workcell, realTime: boolean): OpenRig {
  const arm = new SimulatedArm(workcell.homeRad, realTime);
  return {
    arm,
    gripper: new SimulatedGripper(workcell, arm, realTime),
    confirm: async () => {},
    close: async () => {},
  };
}

/** The simulator, telling of everything that a real arm would be sent. It connects to nothing. */
function dryRig(workcell: Workcell, { realTime }: MazeSettings, site: Site): OpenRig {
  const { arm, gripper, ...rest } = simulatedRig(workcell, realTime);
  const tell = (message: string): void => site.emit({ type: "plan", message });
  const list = (values: readonly number[]): string =>
    `[${values.map((value) => value.toFixed(4)).join(", ")}]`;
  const tellingArm: Arm = {
    problem: () => arm.problem(),
    joints: () => arm.joints(),
    halt: () => arm.halt(),
    async follow(trajectory, signal) {
      await arm.follow(trajectory, signal);
      const tip = workcell.tipOf(arm.joints());
      const place = `${spellCell(workcell.cellUnder(tip))} at ${(workcell.heightOf(tip) * 1000).toFixed(0)} mm`;
      tell(
        `to ${place} in ${durationOf(trajectory).toFixed(2)} s, ${trajectory.length - 1} points: tip ${list(tip)} m, joints ${list(arm.joints())} rad`,
      );
    },
  };
  const tellingGripper: Gripper = {
    problem: () => gripper.problem(),
    holding: () => gripper.holding(),
    placeObject: (point) => gripper.placeObject?.(point),
    grip(fingers, signal) {
      tell(`gripper ${fingers}`);
      return gripper.grip(fingers, signal);
    },
  };
  return {
    ...rest,
    arm: tellingArm,
    gripper: tellingGripper,
    confirm: async (request) => tell(`would ask: ${request}`),
  };
}

async function realRig(workcell: Workcell, ros: RosSettings, site: Site): Promise<OpenRig> {
  if (!site.isAttended)
    throw new InputError(
      "a real arm needs someone to confirm its motions: pass the `confirm` option",
    );
  const [{ lockRobot }, { RosArm }] = await Promise.all([
    import("../ros/robot-lock.ts"),
    import("../ros/ros-arm.ts"),
  ]);
  const closers: (() => void | Promise<void>)[] = [];
  const close = async (): Promise<void> => {
    for (const closer of closers.toReversed()) await closer();
  };
  try {
    closers.push(
      await lockRobot(`${Number(process.env.ROS_DOMAIN_ID ?? 0)} ${ros.namespace} ${ros.tfPrefix}`),
    );
    const arm = await RosArm.connect(ros);
    closers.push(() => arm.close());
    const problem = await arm.readiness();
    if (problem !== undefined) throw new Fault(problem);
    const publish = arm.stepPublisher();
    const settings = workcell.robot.gripper;
    const robotiq =
      settings && (await (await import("../grippers/robotiq.ts")).Robotiq.open(settings));
    closers.push(() => robotiq?.close());
    return {
      arm,
      gripper: robotiq ?? new SimulatedGripper(workcell, arm, true),
      confirm: (request, signal) => site.confirm(request, signal),
      sink(event) {
        if (event.type === "step") publish(JSON.stringify(event.step));
      },
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}

export async function openRig(
  workcell: Workcell,
  settings: MazeSettings,
  site: Site,
): Promise<OpenRig> {
  const { ros } = workcell.robot;
  const perception =
    settings.perception === undefined
      ? undefined
      : await MqttPerception.open(site, settings.perception, settings.perceptionMaxAge);
  const rig = settings.dryRun
    ? dryRig(workcell, settings, site)
    : ros
      ? await realRig(workcell, ros, site)
      : simulatedRig(workcell, settings.realTime);
  return { ...rig, perception };
}
