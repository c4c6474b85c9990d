import type { MazeState } from "../../worlds/maze/rules.ts";
import type { Joints } from "./kinematics.ts";
import type { Trajectory } from "./trajectory.ts";

/** An arm and its gripper, simulated or real. Planning and checking happen above this line. */
export interface Rig {
  /** Resolves once the table is laid out for a trial and the arm may travel to its start. */
  prepare(start: MazeState, signal: AbortSignal): Promise<void>;
  joints(): Joints;
  /** Resolves when the trajectory has been executed. */
  follow(trajectory: Trajectory, signal: AbortSignal): Promise<void>;
  grip(fingers: "open" | "closed", signal: AbortSignal): Promise<void>;
  /** Whether the fingers feel an object. */
  holding(): boolean;
  /** Resolves at standstill. */
  halt(): Promise<void>;
}
