import { setTimeout } from "node:timers/promises";
import { at, Fault } from "../../core/errors.ts";
import { add, dot, length, type Vec3 } from "../geometry.ts";
import { flangeOf, type Joints, largestGap } from "../kinematics.ts";
import type { Arm, Gripper, OpenRig, RigRequest, Solid, Trajectory } from "../rig.ts";
import { durationOf, sample } from "../trajectory.ts";

const START_TOLERANCE_RAD = 0.02;
const GRASP_TOLERANCE_M = 0.003;

/** A kinematic arm that follows trajectories exactly. On virtual time they take no time at all. */
class SimulatedArm implements Arm {
  readonly #realTime: boolean;
  #resting: Joints;
  #motion: { readonly trajectory: Trajectory; readonly sinceMs: number } | undefined;

  constructor(start: Joints, realTime: boolean) {
    this.#realTime = realTime;
    this.#resting = start;
  }

  joints(): Joints {
    if (!this.#motion) return this.#resting;
    return sample(this.#motion.trajectory, (performance.now() - this.#motion.sinceMs) / 1000);
  }

  async follow(trajectory: Trajectory, signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    const start = at(trajectory, 0).positions;
    if (largestGap(this.joints(), start) > START_TOLERANCE_RAD) {
      throw new Fault("the trajectory does not start where the arm is");
    }
    if (this.#realTime) {
      const motion = (this.#motion = { trajectory, sinceMs: performance.now() });
      await setTimeout(durationOf(trajectory) * 1000, undefined, { signal });
      if (this.#motion !== motion) throw new Fault("the arm was halted on its way");
    }
    this.#motion = undefined;
    this.#resting = sample(trajectory, Infinity);
  }

  async halt(): Promise<void> {
    this.#resting = this.joints();
    this.#motion = undefined;
  }
}

/** Fingers that hold a loose solid only if they close where it is, and leave it where they open. */
export class SimulatedGripper implements Gripper {
  readonly #request: RigRequest;
  readonly #arm: Arm;
  #loose: Solid[] = [];
  /** `gripM` leads from the solid's base to the fingertips. */
  #held: { readonly solid: Solid; readonly gripM: Vec3 } | undefined;

  constructor(request: RigRequest, arm: Arm) {
    this.#request = request;
    this.#arm = arm;
  }

  layOut(solids: readonly Solid[]): void {
    this.#loose = solids.filter(({ name, loose }) => loose && name !== this.#held?.solid.name);
  }

  async grip(fingers: "open" | "closed", signal: AbortSignal): Promise<void> {
    const { robot, kinematics, realTime } = this.#request;
    if (realTime) await setTimeout(robot.limits.gripperS * 1000, undefined, { signal });
    if ((fingers === "closed") === this.holding()) return;
    const { position, z } = flangeOf(kinematics, this.#arm.joints());
    const tip = add(position, z, robot.tool.lengthM);
    if (this.#held) {
      this.#loose.push({ ...this.#held.solid, baseM: add(tip, this.#held.gripM, -1) });
      this.#held = undefined;
      return;
    }
    const solid = this.#loose.find((other) => this.#isAround(other, tip));
    this.#loose = this.#loose.filter((other) => other !== solid);
    this.#held = solid && { solid, gripM: add(tip, solid.baseM, -1) };
  }

  holding(): boolean {
    return this.#held !== undefined;
  }

  #isAround({ baseM, heightM }: Solid, tip: Vec3): boolean {
    const up = this.#request.tableInBase.z;
    const offsetM = add(tip, baseM, -1);
    const aboveM = dot(offsetM, up);
    return aboveM < heightM && length(add(offsetM, up, -aboveM)) < GRASP_TOLERANCE_M;
  }
}

export function openIdealRig(request: RigRequest): OpenRig {
  const arm = new SimulatedArm(request.startRad, request.realTime);
  const gripper = new SimulatedGripper(request, arm);
  return { arm, gripper, layOut: (solids) => gripper.layOut(solids) };
}
