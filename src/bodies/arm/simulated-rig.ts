import { setTimeout } from "node:timers/promises";
import { at, Fault } from "../../errors.ts";
import type { MazeState } from "../../worlds/maze/rules.ts";
import { separation, type Vec3 } from "./geometry.ts";
import type { Joints } from "./kinematics.ts";
import type { Rig } from "./rig.ts";
import { durationOf, sample, type Trajectory } from "./trajectory.ts";
import type { Workcell } from "./workcell.ts";

const START_TOLERANCE_RAD = 0.02;
const GRASP_TOLERANCE_M = 0.003;

/** A kinematic arm that follows trajectories exactly. On virtual time they take no time at all. */
export class SimulatedRig implements Rig {
  readonly #workcell: Workcell;
  readonly #realTime: boolean;
  #resting: Joints;
  #motion: { readonly trajectory: Trajectory; readonly sinceMs: number } | undefined;
  /** Where the fingertips must be to grasp the object; undefined while they hold it. */
  #graspPoint: Vec3 | undefined = [0, 0, 0];

  constructor(workcell: Workcell, { realTime }: { realTime: boolean }) {
    this.#workcell = workcell;
    this.#realTime = realTime;
    this.#resting = workcell.robot.homeRad;
  }

  async prepare({ object }: MazeState): Promise<void> {
    this.#graspPoint = this.#workcell.pointAbove(object, this.#workcell.robot.heights.graspM);
  }

  joints(): Joints {
    if (!this.#motion) return this.#resting;
    return sample(this.#motion.trajectory, (performance.now() - this.#motion.sinceMs) / 1000);
  }

  async follow(trajectory: Trajectory, signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    const start = at(trajectory, 0).positions;
    if (this.joints().some((angle, i) => Math.abs(angle - at(start, i)) > START_TOLERANCE_RAD)) {
      throw new Fault("the trajectory does not start where the arm is");
    }
    if (this.#realTime) {
      const motion = (this.#motion = { trajectory, sinceMs: performance.now() });
      try {
        await setTimeout(durationOf(trajectory) * 1000, undefined, { signal });
      } catch (error) {
        await this.halt();
        throw error;
      }
      if (this.#motion !== motion) throw new Fault("the arm was halted on its way");
    }
    this.#motion = undefined;
    this.#resting = sample(trajectory, Infinity);
  }

  async grip(fingers: "open" | "closed", signal: AbortSignal): Promise<void> {
    const { gripperS } = this.#workcell.robot.limits;
    if (this.#realTime) await setTimeout(gripperS * 1000, undefined, { signal });
    const tip = this.#workcell.tipOf(this.joints());
    if (fingers === "open") this.#graspPoint ??= tip;
    else if (this.#graspPoint && separation(this.#graspPoint, tip) < GRASP_TOLERANCE_M) {
      this.#graspPoint = undefined;
    }
  }

  holding(): boolean {
    return this.#graspPoint === undefined;
  }

  async halt(): Promise<void> {
    this.#resting = this.joints();
    this.#motion = undefined;
  }
}
