/** The parts of a robot cell, simulated or real. Planning and checking happen above this line. */

import type { StepRecord } from "../core/rows.ts";
import type { Surroundings } from "../core/surroundings.ts";
import type { Cell } from "../tasks/maze/rules/grid.ts";
import type { Vec3 } from "./geometry.ts";
import type { Joints } from "./kinematics.ts";
import type { Trajectory } from "./trajectory.ts";
import { Workcell } from "./workcell.ts";

export interface Watched {
  /** Why nothing may move just now. It is asked before each motion and many times a second. */
  problem(): string | undefined;
}

export interface Arm extends Watched {
  joints(): Joints;
  /** Resolves when the trajectory has been executed. After a rejection, call `halt`. */
  follow(trajectory: Trajectory, signal: AbortSignal): Promise<void>;
  /** Cancels any motion, and resolves at standstill. */
  halt(): Promise<void>;
}

export interface Gripper extends Watched {
  grip(fingers: "open" | "closed", signal: AbortSignal): Promise<void>;
  /** Whether the fingers feel an object. */
  holding(): boolean;
  /** Tells a simulated gripper where the object can be grasped. */
  placeObject?(graspPoint: Vec3): void;
}

export interface Scene {
  /** Left out while the object cannot be seen. */
  readonly object?: Cell | null | undefined;
  readonly target: Cell;
  readonly obstacles: readonly Cell[];
}

export interface Perception extends Watched {
  /** The newest scene. It is the same value until another arrives. */
  scene(): Scene | undefined;
}

export interface Rig {
  readonly arm: Arm;
  readonly gripper: Gripper;
  readonly perception?: Perception | undefined;
  /** Resolves once the motion described may start. With a real arm, a person decides. */
  confirm(request: string, signal: AbortSignal): Promise<void>;
}

export interface OpenRig extends Rig {
  /** Called with each step once it is stored. */
  onStep?(step: StepRecord): void;
  close(): Promise<void>;
}

export interface RigRequest {
  readonly workcell: Workcell;
  /** Whether simulated motions should take their real time. */
  readonly realTime: boolean;
  readonly surroundings: Surroundings;
}

/** What stands behind a robot file's `driver`. */
export interface RigDriver {
  /** Unless this is true, the rig is taken to move something real. */
  readonly isSimulated?: boolean;
  open(request: RigRequest): OpenRig | Promise<OpenRig>;
}
