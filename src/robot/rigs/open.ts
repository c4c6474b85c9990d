import { Fault, InputError } from "../../core/errors.ts";
import type { Surroundings } from "../../core/surroundings.ts";
import { spellCell } from "../../tasks/maze/rules/grid.ts";
import type { Arm, Gripper, OpenRig, RigDriver, RigRequest } from "../rig.ts";
import { durationOf } from "../trajectory.ts";
import type { Workcell } from "../workcell.ts";
import { SimulatedArm, SimulatedGripper } from "./ideal.ts";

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
function dryRig({ workcell, realTime, surroundings }: RigRequest): OpenRig {
  const { arm, gripper, ...rest } = simulatedRig(workcell, realTime);
  const tell = (message: string): void => surroundings.tellPlan(message);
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

async function realRig(workcell: Workcell, surroundings: Surroundings): Promise<OpenRig> {
  const { ros } = workcell.robot;
  if (!ros) throw new InputError("ros2 needs a `ros` section");
  if (!surroundings.isAttended)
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
      confirm: (request, signal) => surroundings.confirm(request, signal),
      onStep: (step) => publish(JSON.stringify(step)),
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}

export const BUILT_IN_RIGS: Readonly<Record<string, RigDriver>> = {
  sim: { isSimulated: true, open: ({ workcell, realTime }) => simulatedRig(workcell, realTime) },
  ros2: { open: ({ workcell, surroundings }) => realRig(workcell, surroundings) },
};

export async function openRig(
  drivers: ReadonlyMap<string, RigDriver>,
  request: RigRequest & { readonly dryRun: boolean },
): Promise<OpenRig> {
  const { workcell, realTime, surroundings, dryRun } = request;
  const driver = drivers.get(workcell.robot.driver);
  if (!driver) throw new InputError(`nothing provides the driver ${workcell.robot.driver}`);
  return dryRun ? dryRig(request) : driver.open({ workcell, realTime, surroundings });
}
