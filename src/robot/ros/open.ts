import { Fault, InputError } from "../../core/errors.ts";
import { openGripper } from "../grippers/open.ts";
import type { Arm, OpenRig, RigRequest } from "../rig.ts";
import { SimulatedGripper } from "../rigs/ideal.ts";
import { openLink } from "./connect.ts";
import { Holder, lockRobot } from "./holder.ts";
import { RosArm } from "./ros-arm.ts";

/** The rig of both `ros2` and `rosbridge`. */
export async function openRosRig(request: RigRequest): Promise<OpenRig> {
  const { ros, gripper: settings } = request.robot;
  if (!ros) throw new InputError(`${request.robot.driver} needs a \`ros\` section`);
  const closers: (() => void | Promise<void>)[] = [];
  const close = async (): Promise<void> => {
    for (const closer of closers.toReversed()) await closer();
  };
  try {
    const graph = ros.url ?? Number(process.env.ROS_DOMAIN_ID ?? 0);
    closers.push(await lockRobot(`${graph} ${ros.namespace} ${ros.tfPrefix}`));
    const link = await openLink(ros);
    closers.push(() => link.close());
    const holder = new Holder(link, ros.stepTopic);
    closers.push(() => holder.close());
    const rosArm = await RosArm.find(link, ros);
    const problem = await rosArm.readiness();
    if (problem !== undefined) throw new Fault(problem);
    await holder.claim();
    const arm: Arm = {
      problem: () => rosArm.problem() ?? holder.problem(),
      joints: () => rosArm.joints(),
      follow: (trajectory, signal) => rosArm.follow(trajectory, signal),
      halt: () => rosArm.halt(),
    };
    const publish = link.publisher("std_msgs/msg/String", ros.stepTopic);
    const rig = { arm, onStep: (step: object) => publish({ data: JSON.stringify(step) }), close };
    if (!settings) {
      const gripper = new SimulatedGripper({ ...request, realTime: true }, arm);
      return { ...rig, gripper, layOut: (solids) => gripper.layOut(solids) };
    }
    const gripper = await openGripper(settings, { link, ros });
    closers.push(() => gripper.close());
    return { ...rig, gripper };
  } catch (error) {
    await close();
    throw error;
  }
}
