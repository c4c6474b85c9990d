import { Fault, InputError } from "../../core/errors.ts";
import type { OpenRig, RigRequest } from "../rig.ts";
import { SimulatedGripper } from "../rigs/ideal.ts";
import { lockRobot } from "./robot-lock.ts";
import { RosArm } from "./ros-arm.ts";

export async function openRosRig(request: RigRequest): Promise<OpenRig> {
  const { ros, gripper: settings } = request.robot;
  if (!ros) throw new InputError("ros2 needs a `ros` section");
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
    const rig = { arm, onStep: (step: object) => publish(JSON.stringify(step)), close };
    if (!settings) {
      const gripper = new SimulatedGripper({ ...request, realTime: true }, arm);
      return { ...rig, gripper, layOut: (solids) => gripper.layOut(solids) };
    }
    const gripper = await (await import("../grippers/robotiq.ts")).Robotiq.open(settings);
    closers.push(() => gripper.close());
    return { ...rig, gripper };
  } catch (error) {
    await close();
    throw error;
  }
}
