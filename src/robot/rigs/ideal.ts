import { setTimeout } from "node:timers/promises";
import { at, Fault } from "../../core/errors.ts";
import { add } from "../geometry.ts";
import { flangeOf, type Joints, largestGap } from "../kinematics.ts";
import type { Arm, Gripper, OpenRig, RigRequest, Solid, Trajectory } from "../rig.ts";
import { Tabletop } from "../tabletop.ts";
import { durationOf, endOf, sample } from "../trajectory.ts";

const START_TOLERANCE_RAD = 0.02;
const SAMPLE_S = 0.04;

type Listener = (timeS: number, joints: Joints) => void;

/** A kinematic arm that follows trajectories exactly. On virtual time they take no time at all. */
class SimulatedArm implements Arm {
  readonly #realTime: boolean;
  /** Only on virtual time, where nobody could poll it. */
  readonly onSample?: (listener: Listener) => void;
  #listener: Listener | undefined;
  #clockS = 0;
  #resting: Joints;
  #motion: { readonly trajectory: Trajectory; readonly sinceMs: number } | undefined;

  constructor(start: Joints, realTime: boolean) {
    this.#realTime = realTime;
    this.#resting = start;
    if (realTime) return;
    this.onSample = (listener) => {
      this.#listener = listener;
      this.#clockS = 0;
    };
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
    if (this.#listener) this.#report(trajectory, this.#listener);
    this.#motion = undefined;
    this.#resting = endOf(trajectory);
  }

  async halt(): Promise<void> {
    this.#resting = this.joints();
    this.#motion = undefined;
  }

  #report(trajectory: Trajectory, listener: Listener): void {
    const durationS = durationOf(trajectory);
    const samples = Math.ceil(durationS / SAMPLE_S);
    for (let i = this.#clockS === 0 ? 0 : 1; i <= samples; i++) {
      const timeS = (durationS * i) / samples;
      listener(this.#clockS + timeS, sample(trajectory, timeS));
    }
    this.#clockS += durationS;
  }
}

/** Fingers that hold a loose solid only if they close where it is, and leave it where they open. */
export class SimulatedGripper implements Gripper {
  readonly #request: RigRequest;
  readonly #arm: Arm;
  readonly #tabletop: Tabletop;

  constructor(request: RigRequest, arm: Arm) {
    this.#request = request;
    this.#arm = arm;
    this.#tabletop = new Tabletop(request.robot, request.tableInBase);
  }

  layOut(solids: readonly Solid[]): void {
    this.#tabletop.layOut(solids.filter(({ loose }) => loose));
  }

  async grip(fingers: "open" | "closed", signal: AbortSignal): Promise<void> {
    const { robot, kinematics, realTime } = this.#request;
    if (realTime) await setTimeout(robot.limits.gripperS * 1000, undefined, { signal });
    const { position, z } = flangeOf(kinematics, this.#arm.joints());
    this.#tabletop[fingers === "open" ? "open" : "close"](add(position, z, robot.tool.lengthM));
  }

  holding(): boolean {
    return this.#tabletop.held !== undefined;
  }
}

export function openIdealRig(request: RigRequest): OpenRig {
  const arm = new SimulatedArm(request.startRad, request.realTime);
  const gripper = new SimulatedGripper(request, arm);
  return { arm, gripper, layOut: (solids) => gripper.layOut(solids) };
}
