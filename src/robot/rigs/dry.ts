import type { Surroundings } from "../../core/surroundings.ts";
import type { Rig } from "../rig.ts";
import { durationOf } from "../trajectory.ts";
import type { Workcell } from "../workcell.ts";
import { simulatedRig } from "./open.ts";

function list(values: readonly number[]): string {
  return `[${values.map((value) => value.toFixed(4)).join(", ")}]`;
}

/** The simulator, telling of everything that a real arm would be sent. It connects to nothing. */
export function dryRig(workcell: Workcell, realTime: boolean, surroundings: Surroundings): Rig {
  const rig = simulatedRig(workcell, realTime);
  const { arm, gripper } = rig;
  const [follow, grip] = [arm.follow.bind(arm), gripper.grip.bind(gripper)];
  arm.follow = async (trajectory, signal) => {
    await follow(trajectory, signal);
    const tip = workcell.tipOf(arm.joints());
    const place = `(${workcell.cellUnder(tip).join()}) at ${(workcell.heightOf(tip) * 1000).toFixed(0)} mm`;
    surroundings.tellPlan(
      `to ${place} in ${durationOf(trajectory).toFixed(2)} s, ${trajectory.length - 1} points: tip ${list(tip)} m, joints ${list(arm.joints())} rad`,
    );
  };
  gripper.grip = (fingers, signal) => {
    surroundings.tellPlan(`gripper ${fingers}`);
    return grip(fingers, signal);
  };
  return { ...rig, confirm: async (request) => surroundings.tellPlan(`would ask: ${request}`) };
}
