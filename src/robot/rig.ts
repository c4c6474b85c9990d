/** The parts of a robot cell, simulated or real. Planning and checking happen above this line. */
import type { Random } from "../core/random.ts";
import type { StepRecord } from "../core/rows.ts";
import type { Pose, Vec3 } from "./geometry.ts";
import type { Joints, Kinematics } from "./kinematics.ts";
import type { Robot } from "./robot.ts";

export interface TrajectoryPoint {
  readonly timeS: number;
  readonly positions: Joints;
  readonly velocities: Joints;
  readonly accelerations: Joints;
}

/** The first point is the start, at time 0. The last is at rest. */
export type Trajectory = readonly TrajectoryPoint[];

export interface Watched {
  /** Why nothing may move just now. It is asked before each motion and many times a second. */
  problem?(): string | undefined;
}

export interface Arm extends Watched {
  /** As last measured. */
  joints(): Joints;
  /** Resolves when the trajectory has been executed. After a rejection, `halt` is called. */
  follow(trajectory: Trajectory, signal: AbortSignal): Promise<void>;
  /** Cancels any motion, and resolves at standstill. */
  halt(): Promise<void>;
  /**
   * For an arm on a clock of its own: the listener takes its joints, 20 or more times for each
   * second of motion. Each episode gives a new listener, and its time starts at 0. Without this,
   * `joints` is polled while the arm moves.
   */
  onSample?(listener: (timeS: number, joints: Joints) => void): void;
}

/** Two fingers that close along the flange's x axis. */
export interface Gripper extends Watched {
  /** Resolves when the fingers have stopped. */
  grip(fingers: "open" | "closed", signal: AbortSignal): Promise<void>;
  /** Whether the fingers feel an object. */
  holding(): boolean;
}

/** Something that stands upright on the table, square to its rows and columns. */
export interface Solid {
  /** What a message calls it, such as "the obstacle on (2,3)". No two share one. */
  readonly name: string;
  readonly shape: "box" | "cylinder";
  /** The centre of its underside, in the arm's base frame. */
  readonly baseM: Vec3;
  readonly widthM: number;
  readonly heightM: number;
  /** Given for what the arm may pick up. */
  readonly loose?: { readonly massKg?: number | undefined; readonly friction?: number | undefined };
}

/** Where a loose solid really is, as if the table stood where it was taught. */
export interface RestingPlace {
  readonly name: string;
  readonly baseM: Vec3;
  readonly toppled: boolean;
  readonly held: boolean;
}

/** What a rig with physics saw since it was last asked. */
export interface RigMeasurements {
  readonly badContacts: number;
  readonly places: readonly RestingPlace[];
  /** Rows for each of its driver's `logs`. */
  readonly logs?: Readonly<Record<string, readonly object[]>>;
}

export interface OpenRig {
  readonly arm: Arm;
  readonly gripper: Gripper;
  /**
   * Tells a simulation what stands on the table: at an episode's start, with the arm at home, and
   * again whenever a person or a camera changes it. `random` follows from the seed and the episode.
   */
  layOut?(solids: readonly Solid[], random: Random): void;
  /** With physics: where each loose solid lies now. */
  restingPlaces?(): readonly RestingPlace[];
  /** Called once as each episode ends, however it ended. */
  takeMeasurements?(): RigMeasurements;
  /** Called with each step once it is stored. */
  onStep?(step: StepRecord): void;
  close?(): void | Promise<void>;
}

export interface RigRequest {
  /** The robot file, at the run's speed. A plug-in's own settings are in its `options`. */
  readonly robot: Robot;
  readonly kinematics: Kinematics;
  /** On the table's surface at its first cell: x runs along a row, and z points up. */
  readonly tableInBase: Pose;
  /** Where a simulated arm is found. */
  readonly startRad: Joints;
  /** Whether simulated motions should take their real time. */
  readonly realTime: boolean;
}

/** What stands behind a robot file's `driver`. */
export interface RigDriver {
  /**
   * Unless this is true, the rig is taken to move something real: a person confirms its motions,
   * it runs slowly by default, its table must have been taught, and it plays one episode at a time.
   */
  readonly isSimulated?: boolean;
  /** Arms that a robot file with this driver may name, beside Universal Robots'. */
  readonly arms?: Readonly<Record<string, Kinematics>>;
  /** The JSONL files of a run folder that its measurements add rows to. */
  readonly logs?: readonly string[];
  open(request: RigRequest): OpenRig | Promise<OpenRig>;
}

/** An open rig with the people around it. */
export interface Rig extends OpenRig {
  /** Resolves once the motion described may start. With a real arm, a person decides. */
  confirm(request: string, signal: AbortSignal): Promise<void>;
}
