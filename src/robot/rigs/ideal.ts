import { setTimeout } from "node:timers/promises";
import { at, Fault } from "../../core/errors.ts";
import { separation, type Vec3 } from "../geometry.ts";
import { type Joints, largestGap } from "../kinematics.ts";
import type { Arm, Gripper } from "../rig.ts";
import { durationOf, sample, type Trajectory } from "../trajectory.ts";
import type { Workcell } from "../workcell.ts";

const START_TOLERANCE_RAD = 0.02;
const GRASP_TOLERANCE_M = 0.003;

/** A kinematic arm that follows trajectories exactly. On virtual time they take no time at all. */
export class SimulatedArm implements Arm {
  readonly #realTime: boolean;
  #resting: Joints;
  #motion: { readonly trajectory: Trajectory; readonly sinceMs: number } | undefined;

  constructor(start: Joints, realTime: boolean) {
    this.#realTime = realTime;
    this.#resting = start;
  }

  problem(): undefined {}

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

/** Fingers that hold the object only if they close where it is. */
export class SimulatedGripper implements Gripper {
  readonly #workcell: Workcell;
  readonly #arm: Arm;
  readonly #realTime: boolean;
  #graspPoint: Vec3 | undefined;
  #holding = false;

  constructor(workcell: Workcell, arm: Arm, realTime: boolean) {
    this.#workcell = workcell;
    this.#arm = arm;
    this.#realTime = realTime;
  }

  problem(): undefined {}

  placeObject(graspPoint: Vec3): void {
    this.#graspPoint = graspPoint;
  }

  async grip(fingers: "open" | "closed", signal: AbortSignal): Promise<void> {
    if (this.#realTime)
      await setTimeout(this.#workcell.robot.limits.gripperS * 1000, undefined, { signal });
    const tip = this.#workcell.tipOf(this.#arm.joints());
    const isThere =
      this.#graspPoint !== undefined && separation(this.#graspPoint, tip) < GRASP_TOLERANCE_M;
    this.#holding = fingers === "closed" && (this.#holding || isThere);
  }

  holding(): boolean {
    return this.#holding;
  }
}
